/* Reading clocks, for all code in the host, and subtracting times, for readers too. */
#ifndef CCPROF_TIMES_H
#define CCPROF_TIMES_H

#include <stdint.h>
#include <time.h>

/* The CPU clock is too slow to read at each hook. A wait for a core shows as a long gap between two
 * hook calls, so it is read only after a gap of this length. */
#define STALL_GAP_NS 500000

static inline uint64_t ns_of(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

static inline uint64_t clock_ns(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return ns_of(now);
}

static inline uint64_t time_less(uint64_t time_ns, uint64_t part_ns) {
    return time_ns > part_ns ? time_ns - part_ns : 0;
}

#endif
