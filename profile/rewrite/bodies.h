/* Which inline functions may leave their headers, and for which source. */
#ifndef CCPROF_REWRITE_BODIES_H
#define CCPROF_REWRITE_BODIES_H

#include "profile/rewrite/codebase.h"

/* NULL if it has to stay. */
struct file *bodies_destination(struct codebase *self, struct body *body);

#endif
