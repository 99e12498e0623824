/* A unit's rises of memory, into what raised its peak. */
#ifndef CCPROF_ATTRIBUTE_RISES_H
#define CCPROF_ATTRIBUTE_RISES_H

#include "profile/attribute/crate_rows.h"
#include "profile/attribute/places.h"

/* Fills the table's raisers. Call it once the table has all its rows, and before they are nested.
 * `functions` is as functions_add_rows left it. */
void rises_attribute(struct cost_table *costs, const struct places *places,
                     const struct crate_rows *crate, const struct map *functions);

#endif
