/* A process's command line as anything but its recording may hold it; see util/secrets.h. */
#ifndef CCPROF_PROCESSES_SHOWN_COMMANDS_H
#define CCPROF_PROCESSES_SHOWN_COMMANDS_H

#include "profile/model/build.h"

/* The words live in the arena. */
struct string_list shown_command_words(struct arena *arena, const struct process *process);

/* Quoted for a shell, and cut after about `limit` bytes. The caller frees it. */
char *shown_command(const struct process *process, size_t limit);

#endif
