/* What the recording says that each file, each body and each instance costs. */
#ifndef CCPROF_REWRITE_WEIGHTS_H
#define CCPROF_REWRITE_WEIGHTS_H

#include "profile/rewrite/codebase.h"

/* Call it once the codebase has all its files. It also gives each file its units. */
void weights_read(struct codebase *self);

#endif
