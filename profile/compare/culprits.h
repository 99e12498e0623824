/* Finds the declaration or the macro that a change in the front end lies in. */
#ifndef CCPROF_COMPARE_CULPRITS_H
#define CCPROF_COMPARE_CULPRITS_H

#include "profile/compare/comparison.h"

/* The places that grew and shrank most in each part of the unit. */
struct map culprits_find(const struct unit_change *unit);

/* The one that accounts for most of the change, on the side that has more of it; or NULL. */
const struct baseline_place *culprits_place_in(const struct map *culprits,
                                               const struct unit_change *unit,
                                               const struct part_change *change);

#endif
