/* The outcome of a comparison, as one JSON object. Every format prints that. */
#ifndef CCPROF_VERDICT_H
#define CCPROF_VERDICT_H

#include "profile/diff/comparison.h"

#include <jansson.h>

#define DIFF_VERSION 1

enum gate {
    GATE_BUILD,
    GATE_UNIT,
    GATE_MEMORY,
    GATE_COUNT
};

struct gates {
    double percents[GATE_COUNT]; /* Negative for a gate that is off. */
    bool count_added;            /* Units on one side only count in the change. */
};

json_t *verdict_make(const struct comparison *comparison, const struct gates *gates);

#endif
