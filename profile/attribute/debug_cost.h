/* What a crate spends on full debug information. No phase is that work alone, so it is a share of
 * each of those that have a part in it. docs/rust.md has how the shares were found. */
#ifndef CCPROF_ATTRIBUTE_DEBUG_COST_H
#define CCPROF_ATTRIBUTE_DEBUG_COST_H

#include "profile/model/costs.h"

/* Whether the crate was compiled with types and variables, and not only with lines. */
bool debug_is_full(const struct build_unit *crate);

/* 0 unless the table is of such a crate, or of its link. */
uint64_t debug_cost(const struct cost_table *costs);

#endif
