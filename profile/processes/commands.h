/* The files that any command line names, whatever its program. */
#ifndef CCPROF_PROCESSES_COMMANDS_H
#define CCPROF_PROCESSES_COMMANDS_H

#include "profile/model/build.h"

typedef void path_visitor(void *context, const char *path);

/* Each word that may be a file, as an absolute path: also inside a shell's script, after `=`, and
 * as a library for `-l`. */
void commands_visit_inputs(const struct process *process, path_visitor *visit, void *context);

/* Those after `-o` or `>`, and the targets of ar, cp, mv, ln and touch. */
void commands_visit_outputs(const struct process *process, path_visitor *visit, void *context);

/* The script or the module that an interpreter runs, or NULL. */
const char *commands_script(const struct process *process);

/* The archive that it writes, or NULL. */
const char *commands_archive(const struct process *process);

/* What a person would call it: its script, and not the shell or interpreter. */
const char *commands_name(const struct process *process);

#endif
