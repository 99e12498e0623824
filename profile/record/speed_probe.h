/* A short, fixed piece of work, timed now and then beside a build. It measures the machine with no
 * help from the compiler. */
#ifndef CCPROF_RECORD_SPEED_PROBE_H
#define CCPROF_RECORD_SPEED_PROBE_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Zeroed, it has no samples. */
struct speed_probe {
    uint64_t sum_ns;
    uint64_t samples;
};

/* How long to wait before the next sample. */
struct timespec speed_probe_interval(const struct speed_probe *probe);

void speed_probe_sample(struct speed_probe *probe);

/* The text of a LOG_PACE record, which the caller frees. There must be a sample. */
char *speed_probe_describe(const struct speed_probe *probe);

#endif
