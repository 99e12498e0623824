/* What /proc says of a recorded process that may still be running. */
#ifndef CCPROF_READ_LIVE_H
#define CCPROF_READ_LIVE_H

#include <stdbool.h>
#include <stdint.h>

struct live_process {
    uint64_t cpu_ns;
    uint64_t rss_bytes;
    uint64_t peak_rss_bytes;
};

uint64_t live_now_epoch_ns(void);

/* Whether the process that was recorded at `epoch_ns` still runs on this machine. */
bool live_find(uint32_t pid, uint64_t epoch_ns, struct live_process *found);

#endif
