/* What each pass did to a function's size, in a recording that was made with --ir-sizes. */
#ifndef CCPROF_QUERY_WHY_SIZES_H
#define CCPROF_QUERY_WHY_SIZES_H

#include "profile/query/selection.h"

#include <jansson.h>

void why_sizes_select(const struct selector *selector, const struct cost_table *costs);

/* Adds `ir_sizes`, with the `top` largest changes in their order, and a note on the worst. */
void why_sizes_explain(const struct selection *selection, json_t *answer, struct arena *arena,
                       size_t top);

#endif
