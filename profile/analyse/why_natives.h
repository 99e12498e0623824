/* The rows of `why` that come from samples and probes. */
#ifndef CCPROF_ANALYSE_WHY_NATIVES_H
#define CCPROF_ANALYSE_WHY_NATIVES_H

#include "profile/analyse/why_selection.h"

/* A sampled function's units, callers and callees, also in processes that have no scopes. */
void why_natives_select_stacks(const struct selector *selector);

/* All that needs a unit's scopes. */
void why_natives_select_unit(const struct selector *selector, const struct cost_table *costs);

#endif
