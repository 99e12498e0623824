/* Keeps __LINE__ and __FILE__ out of a comparison: one side's changed sources get `#line`s that
 * give each line the place that it has on the other. */
#ifndef CCPROF_REPLAY_LINES_H
#define CCPROF_REPLAY_LINES_H

#include "profile/replay/change.h"

/* `spellings` are as in struct recorded, for each side; either may be NULL. Returns whether it has
 * rewritten any file of the view. */
bool lines_align(struct change *change, enum side side, struct view *view,
                 const struct map *const spellings[2]);

#endif
