/* The machine's speed in the units whose flags act. A flag seldom changes everything, so each end
 * of the compiler is measured by its own work that stays the same, with which the rest of that end
 * takes turns. docs/method.md explains the method. */
#ifndef CCPROF_COMPARE_FLAG_SCALES_H
#define CCPROF_COMPARE_FLAG_SCALES_H

#include "profile/compare/changes.h"

/* Pools those units, and sets their scales and their margin. Call it after the last
 * machine_scale_measure. */
void flag_scales_measure(struct comparison *comparison);

/* What the rest of a pooled unit's process costs more. */
double flag_scales_price_rest(const struct comparison *comparison, const struct unit_change *unit,
                              const struct part_change *rest);

#endif
