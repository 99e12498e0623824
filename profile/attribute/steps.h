/* A unit's time by phase, by pass, and by codegen unit. */
#ifndef CCPROF_ATTRIBUTE_STEPS_H
#define CCPROF_ATTRIBUTE_STEPS_H

#include "profile/model/costs.h"

struct name *steps_name(struct names *names, const char *text, enum category category);

void steps_add(struct names *names, struct cost_table *costs);

#endif
