/* Which files are the project's own to edit, and which of its headers it installs. */
#ifndef CCPROF_REWRITE_OWNERSHIP_H
#define CCPROF_REWRITE_OWNERSHIP_H

#include "profile/rewrite/codebase.h"

/* By its path alone: it is neither made by the build nor another project's. */
bool ownership_is_own(const struct codebase *self, const char *path);

/* Also counts the commits of each file. */
void ownership_mark(struct codebase *self);

#endif
