/* The words for a cut: its name, and the subject and the remarks of its commit. */
#ifndef CCPROF_REWRITE_MESSAGES_H
#define CCPROF_REWRITE_MESSAGES_H

#include "profile/rewrite/codebase.h"

/* With a failure, the cut also gets a refusal. */
void messages_write(struct codebase *self, const struct cut *cut, struct rewrite *rewrite);

#endif
