/* Whether a change is within the limits that the user set, or cannot be told to be. */
#ifndef CCPROF_COMPARE_GATES_H
#define CCPROF_COMPARE_GATES_H

#include "profile/compare/estimates.h"

#include <jansson.h>

enum gate {
    GATE_BUILD,
    GATE_UNIT,
    GATE_MEMORY,
    GATE_COUNT
};

struct gates {
    double percents[GATE_COUNT]; /* Negative for a gate that is off. */
    bool count_added;            /* Units on one side only count in the change. */
    bool fail_inconclusive;
};

#define NO_GATES ((struct gates){.percents = {-1, -1, -1}, .count_added = true})

/* Sets `verdict`, `passed`, `conclusive`, `more_builds` and `gates`. */
void gates_try(const struct gates *gates, const struct comparison *comparison,
               struct estimate change, json_t *verdict);

#endif
