/* Changes that only time shows. One is believed only if it is beyond what load does
 * to identical builds; `scripts/bench gate` is the trial. Each sets the `delta_ns` of its parts,
 * and adds to `doubt_ns`. */
#ifndef CCPROF_COMPARE_SLOWDOWNS_H
#define CCPROF_COMPARE_SLOWDOWNS_H

#include "profile/compare/changes.h"

/* Passes or phases, each against the others of its process, with which it takes turns. */
void slowdowns_in_scopes(struct comparison *comparison, enum part_kind kind);

/* Any other part, against the unit's scale. */
void slowdowns_in_parts(struct comparison *comparison);

#endif
