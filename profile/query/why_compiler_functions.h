/* The rows of `why` that come from samples and probes. */
#ifndef CCPROF_QUERY_WHY_COMPILER_FUNCTIONS_H
#define CCPROF_QUERY_WHY_COMPILER_FUNCTIONS_H

#include "profile/query/selection.h"

/* A sampled function's units, callers and callees, also in processes that have no scopes. */
void why_compiler_functions_select_stacks(const struct selector *selector);

/* All that needs a unit's scopes. */
void why_compiler_functions_select_unit(const struct selector *selector,
                                        const struct cost_table *costs);

#endif
