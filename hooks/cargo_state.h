/* What cargo has kept of a unit's last build, as that unit starts again. Cargo replaces it only
 * once the unit has succeeded. Safe after vfork. */
#ifndef CCPROF_CARGO_STATE_H
#define CCPROF_CARGO_STATE_H

#include "preload/session.h"

/* A file's bytes, for file_unmap; or none. */
struct text cargo_state_read(const char *path);

/* Logs a fact that has words and no figures. */
void cargo_state_note(const struct annotation *annotation, enum file_fact fact, const char *path,
                      struct text words);

/* Notes the variable if this process has another value for it than `old`, which has no data if it
 * was not set. `old` has escapes, as in JSON or in rustc's list of dependencies. No value is
 * logged. */
void cargo_state_compare_variable(const struct annotation *annotation, const char *output,
                                  struct text name, struct text old);

#endif
