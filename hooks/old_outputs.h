/* Why a command may have had to run: the state of its output before it is replaced, and of what
 * that is made from. Safe after vfork. */
#ifndef CCPROF_OLD_OUTPUTS_H
#define CCPROF_OLD_OUTPUTS_H

#include "preload/session.h"

/* For any program whose command line names an output. */
void old_outputs_annotate(const struct annotation *annotation);

/* When the file was changed, or 0 if it is missing. */
uint64_t old_outputs_time(const char *path);

/* Logs a fact about a file, and returns that time. */
uint64_t old_outputs_note(const struct annotation *annotation, enum file_fact fact,
                          const char *path);

#endif
