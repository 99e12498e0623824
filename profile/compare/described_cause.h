/* A cause, as people read it. Names in its sentences stand between backquotes. */
#ifndef CCPROF_COMPARE_DESCRIBED_CAUSE_H
#define CCPROF_COMPARE_DESCRIBED_CAUSE_H

#include <stdint.h>

struct described_cause {
    const char *kind;
    const char *name;
    const char *summary;
    const char *advice; /* Empty for an improvement. */
    const char *file;   /* In the new build; or NULL. */
    uint32_t line;      /* Or 0. */
};

#endif
