/* Settles what each file must keep, and which lines must stay, before anything is cut. */
#ifndef CCPROF_REWRITE_NEEDS_H
#define CCPROF_REWRITE_NEEDS_H

#include "profile/rewrite/codebase.h"

void needs_settle(struct codebase *self);

/* Whether the two have one name but for their endings, as a source and its header do. */
bool needs_are_paired(const struct file *source, const struct file *header);

#endif
