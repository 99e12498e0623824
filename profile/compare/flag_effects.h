/* Tells flags that change the compiler's work from those that only stand beside an edit. */
#ifndef CCPROF_COMPARE_FLAG_EFFECTS_H
#define CCPROF_COMPARE_FLAG_EFFECTS_H

#include "profile/compare/changes.h"
#include "profile/toolchain/flags.h"

/* Whether a flag of that kind is among those that changed. */
bool flag_effects_have_kind(const struct unit_change *unit, enum argument_kind kind);

/* Sets `flags_act`, `input_flags` and `usual_spread` in each unit. */
void flag_effects_find(struct comparison *comparison);

/* Whether a change in the user's code is more than the unit's flags can account for. */
bool flag_effects_leave(const struct unit_change *unit, const struct part_change *change);

#endif
