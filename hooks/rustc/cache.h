/* What a compile's incremental cache holds, as seen from its folder. */
#ifndef CCPROF_RUSTC_CACHE_H
#define CCPROF_RUSTC_CACHE_H

#include "preload/base.h"

/* Returns whether an earlier compile may have left answers that this one need not work out again.
 * `folder` is NULL if the compile is not incremental. */
bool rustc_cache_start(const char *folder, const char *crate);

/* Call it while rustc holds its session's lock, which tells that session from all others. */
void rustc_cache_find_session(void);

/* Tells the unit how many codegen units were reused, and how many redone. Only the first call
 * counts. If that comes before rustc removes the last session, it also tells which have the same
 * code as they had there. */
void rustc_cache_count(void);

#endif
