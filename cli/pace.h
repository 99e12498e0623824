/* A short, fixed piece of work, timed now and then beside a build. It measures the machine with no
 * help from the compiler. */
#ifndef CCPROF_CLI_PACE_H
#define CCPROF_CLI_PACE_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Zeroed, it has no samples. */
struct pacer {
    uint64_t sum_ns;
    uint64_t samples;
};

/* How long to wait before the next sample. */
struct timespec pacer_interval(const struct pacer *pacer);

void pacer_sample(struct pacer *pacer);

/* The text of a LOG_PACE record, which the caller frees. There must be a sample. */
char *pacer_describe(const struct pacer *pacer);

#endif
