/* Writes a cut's `#include` lines: each new one goes among its like, in their order. */
#ifndef CCPROF_REWRITE_INCLUDE_LINES_H
#define CCPROF_REWRITE_INCLUDE_LINES_H

#include "profile/rewrite/codebase.h"

/* The cuts up to this one must be on, and later ones off. */
void include_lines_write(struct codebase *self, const struct cut *cut, edit_list *edits);

#endif
