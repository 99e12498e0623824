/* Each tries the fixes of its kinds, the best first, on top of those that are chosen. */
#ifndef CCPROF_TUNE_SEARCHES_H
#define CCPROF_TUNE_SEARCHES_H

#include "profile/tune/tuning.h"

void search_sources(struct tuning *tuning);
void search_linkers(struct tuning *tuning);
void search_precompiling(struct tuning *tuning);
void search_batches(struct tuning *tuning);

/* These two only choose, since nothing but cargo can run its steps. The second's are trades. */
void search_crates(struct tuning *tuning);
void search_crate_trades(struct tuning *tuning);

/* Fixes that give something up. They are measured, and left for the user to choose. */
void search_trades(struct tuning *tuning);

#endif
