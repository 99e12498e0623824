/* Starts a command in a folder, with no input, and in a process group of its own, so that all that
 * it starts can be stopped. */
#ifndef CCPROF_UTIL_SPAWN_H
#define CCPROF_UTIL_SPAWN_H

#include <signal.h>
#include <sys/types.h>

struct spawn {
    const char *program; /* Its path, or a name on PATH. */
    const char *const *arguments;
    const char *const *environment;
    const char *folder;
    const char *log; /* Receives all that it prints. A relative one lies in the folder. */
    const sigset_t *mask;
};

/* Returns its pid, or a negative errno. */
pid_t spawn_start(const struct spawn *spawn);

#endif
