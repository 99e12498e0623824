/* The totals of the compilers' own functions, from samples and from probes. */
#ifndef CCPROF_ATTRIBUTE_COMPILER_FUNCTIONS_H
#define CCPROF_ATTRIBUTE_COMPILER_FUNCTIONS_H

#include "profile/model/costs.h"

void compiler_functions_add_probes(struct names *names, const struct cost_table *costs);

/* A sample counts once in the total of each function on its stack. */
void compiler_functions_add_samples(struct names *names);

#endif
