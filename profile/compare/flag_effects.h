/* Tells flags that change the compiler's work from those that only stand beside an edit. */
#ifndef CCPROF_COMPARE_FLAG_EFFECTS_H
#define CCPROF_COMPARE_FLAG_EFFECTS_H

#include "profile/compare/changes.h"

/* Sets `flags_act` and `usual_spread` in each unit. */
void flag_effects_find(struct comparison *comparison);

/* Whether a change in the user's code is more than the unit's flags can account for. */
bool flag_effects_leave(const struct unit_change *unit, const struct part_change *change);

#endif
