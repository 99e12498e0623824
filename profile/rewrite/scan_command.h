/* The command that has the scanner read a unit as its own compiler did. */
#ifndef CCPROF_REWRITE_SCAN_COMMAND_H
#define CCPROF_REWRITE_SCAN_COMMAND_H

#include "profile/rewrite/codebase.h"

/* Also notes the unit's folders. `compilers` is a zeroed map at first, and remembers what each has
 * been asked. */
word_list scan_command_make(struct codebase *self, struct map *compilers, struct code_unit *unit);

bool scan_command_is_c(const struct step *step);

#endif
