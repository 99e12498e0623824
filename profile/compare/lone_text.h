/* Puts units that were added or removed into sentences. */
#ifndef CCPROF_COMPARE_LONE_TEXT_H
#define CCPROF_COMPARE_LONE_TEXT_H

#include "profile/compare/described_cause.h"
#include "profile/compare/lone_units.h"

/* `baseline` is that of the group's side. */
struct described_cause lone_text(struct arena *arena, const struct baseline *baseline,
                                 const struct lone_group *group);

#endif
