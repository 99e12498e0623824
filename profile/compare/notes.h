/* What else differs between two builds: their units, their settings and their machines. */
#ifndef CCPROF_COMPARE_NOTES_H
#define CCPROF_COMPARE_NOTES_H

#include "profile/compare/comparison.h"

#include <jansson.h>

/* Sets the verdict's `units`, `replaced` and `notes`. */
void notes_add(const struct comparison *comparison, bool counts_lone_units, json_t *verdict);

#endif
