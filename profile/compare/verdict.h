/* The outcome of a comparison, as one JSON object. Every format prints that. */
#ifndef CCPROF_COMPARE_VERDICT_H
#define CCPROF_COMPARE_VERDICT_H

#include "profile/compare/gates.h"

#define DIFF_VERSION 1

json_t *verdict_make(const struct comparison *comparison, const struct gates *gates);

#endif
