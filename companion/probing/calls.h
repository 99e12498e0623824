/* Counts and times the calls of probed functions. A probe can fire inside an allocator, under any
 * lock and in a signal handler, so nothing here allocates, locks, or calls libc but for the time.
 */
#ifndef CCPROF_PROBING_CALLS_H
#define CCPROF_PROBING_CALLS_H

#include "include/companion.h"

struct probe {
    uint32_t number; /* From 1. Functions of one name share it. */
    const char *name;
    const char *problem;
};

/* Measures what a call costs. Returns NULL, or why nothing can be probed. */
const char *calls_start(probe_locator *locate);

/* Writes the totals and the long calls of the unit that is being recorded. */
void calls_report(record_appender *append);

#endif
