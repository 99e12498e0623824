/* Writes a function's definition in its source, and leaves its declaration in the header. */
#ifndef CCPROF_REWRITE_OUTLINE_H
#define CCPROF_REWRITE_OUTLINE_H

#include "profile/rewrite/codebase.h"

/* As it stands before the body in a source. NULL if it has a word that keeps the function in its
 * header, or whose meaning is not known. */
const char *outline_signature(struct codebase *self, const struct body *body);

void outline_write(struct codebase *self, const struct cut *cut, edit_list *edits);

#endif
