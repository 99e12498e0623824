/* The outcome of a comparison, as one JSON object. Every format prints that. */
#ifndef CCPROF_VERDICT_H
#define CCPROF_VERDICT_H

#include "profile/diff/gates.h"

#define DIFF_VERSION 1

json_t *verdict_make(const struct comparison *comparison, const struct gates *gates);

#endif
