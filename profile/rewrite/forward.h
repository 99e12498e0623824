/* Declares a class in a header that only names it. */
#ifndef CCPROF_REWRITE_FORWARD_H
#define CCPROF_REWRITE_FORWARD_H

#include "profile/rewrite/codebase.h"

/* Whether the need's file has a place for that. */
bool forward_is_possible(const struct need *need);

void forward_write(struct codebase *self, const struct cut *cut, edit_list *edits);

#endif
