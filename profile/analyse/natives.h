/* The totals of the compilers' own functions, from samples and from probes. */
#ifndef CCPROF_ANALYSE_NATIVES_H
#define CCPROF_ANALYSE_NATIVES_H

#include "profile/model/costs.h"

void natives_add_probes(struct names *names, const struct cost_table *costs);

/* A sample counts once in the total of each function on its stack. */
void natives_add_samples(struct names *names);

#endif
