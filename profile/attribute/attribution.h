/* Makes a unit's cost table. This is the one place that decides what a time was spent on, and who
 * asked for it. */
#ifndef CCPROF_ATTRIBUTE_ATTRIBUTION_H
#define CCPROF_ATTRIBUTE_ATTRIBUTION_H

#include "profile/model/costs.h"

/* Fills a table that has its unit, and its inside or NULL. */
void attribution_fill(struct names *names, struct cost_table *costs);

#endif
