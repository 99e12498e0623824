/* What to change, and what that would save. */
#ifndef CCPROF_RULES_FIX_H
#define CCPROF_RULES_FIX_H

#include <stdbool.h>
#include <stdint.h>

enum basis {
    BASIS_NONE,      /* The recording does not show how much the change can remove. */
    BASIS_RECORDING, /* It is the recorded cost of work that would no longer be done. */
};

struct fix {
    const char *advice; /* Names in it stand between backquotes. */
    uint64_t saving_ns;
    enum basis basis;
    bool may_save_more; /* Up to the finding's whole cost. */
};

/* What precompiling saves of the time that is spent on a header again, after its first unit. Each
 * unit must still load it. */
static inline uint64_t fix_precompiled_saving(uint64_t repeated_ns) {
    return repeated_ns / 100 * 80;
}

#endif
