/* The order of findings. */
#ifndef CCPROF_RULES_RANKING_H
#define CCPROF_RULES_RANKING_H

#include "profile/rules/rule.h"

/* By the most that each could save: its estimate, or without one its whole cost. Those that are too
 * close for the clock to tell apart have a fixed order, so that two runs of a build agree. */
void ranking_sort(table *findings);

#endif
