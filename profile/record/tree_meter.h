/* Measures the memory that a running build holds now, job by job. */
#ifndef CCPROF_RECORD_TREE_METER_H
#define CCPROF_RECORD_TREE_METER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct metered_job {
    pid_t keeper;
    bool is_measured;
    uint64_t bytes; /* Of all below its keeper, without mapped files. */
};

struct tree_reading {
    uint64_t other_bytes;  /* Outside the jobs. */
    uint64_t mapped_bytes; /* The most that one process has of files. */
    uint64_t jobs_cpu_ns;  /* Of their living processes. */
};

/* Whether /proc lists a process's children, which the rest needs. */
bool tree_meter_works(void);

/* Measures this process and all below it, and any jobs that are elsewhere. */
struct tree_reading tree_meter_read(struct metered_job *jobs, size_t count);

#endif
