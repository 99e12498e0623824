/* The units that need more memory than they did, and why. */
#ifndef CCPROF_COMPARE_MEMORY_CAUSES_H
#define CCPROF_COMPARE_MEMORY_CAUSES_H

#include "profile/compare/pairing.h"

#include <jansson.h>

/* A row for each cause, with the unit that it raises the most. The largest rise comes first. */
json_t *memory_causes_find(const unit_pairs *pairs);

#endif
