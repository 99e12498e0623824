/* Each tries the fixes of its kinds, the best first, on top of those that are chosen. */
#ifndef CCPROF_TUNE_SEARCHES_H
#define CCPROF_TUNE_SEARCHES_H

#include "profile/tune/warm_copy.h"

void search_sources(struct tuning *tuning);
void search_linkers(struct tuning *tuning);
void search_precompiling(struct tuning *tuning);
void search_batches(struct tuning *tuning);

/* Nothing but cargo can run its steps, so these two only choose. */
void search_dependencies(struct tuning *tuning);
void search_settings(struct tuning *tuning);

/* Each is measured by itself. It is chosen if it keeps the program, and is otherwise a trade. */
void search_features(struct tuning *tuning);

/* With a copy, they are timed on edits. */
void search_setting_trades(struct tuning *tuning, struct warm_copy *copy);

/* Fixes that give something up. They are measured, and left for the user to choose. */
void search_trades(struct tuning *tuning);

#endif
