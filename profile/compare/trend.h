/* Builds in order: each step, how far they have come, and the creep that no step shows. The
 * outcome is one JSON object, which every format prints. */
#ifndef CCPROF_COMPARE_TREND_H
#define CCPROF_COMPARE_TREND_H

#include "profile/compare/gates.h"
#include "profile/util/terminal.h"

#define TREND_VERSION 1

struct trend_input {
    const char *const *names;
    size_t count;         /* At least 2. */
    double limit_percent; /* Of the gate that smaller steps would pass. */
    bool count_added;
    void (*load)(struct baseline *baseline, const char *name);
    json_t *(*compare)(struct baseline *const sides[2], const char *const names[2],
                       const struct gates *gates);
};

/* It holds at most four builds at a time. */
json_t *trend_make(const struct trend_input *input);

#endif
