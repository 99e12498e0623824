/* How much memory each job has needed. It is kept in the recording's folder, and outlasts the
 * recording, so that a small rebuild does not make the rest forgotten. */
#ifndef CCPROF_RECORD_PEAK_HISTORY_H
#define CCPROF_RECORD_PEAK_HISTORY_H

#include "include/job_protocol.h"
#include "profile/model/build.h"

struct peak_history {
    struct map likes;      /* By each key of each job's identity. */
    uint64_t mapped_bytes; /* The median of the jobs' mapped files. */
};

/* A file that is missing or damaged is an empty history. */
void peak_history_load(struct peak_history *history, const char *folder);
void peak_history_free(struct peak_history *history);

/* For this run alone. */
void peak_history_add(struct peak_history *history, const struct job_identity *identity,
                      uint64_t bytes);

/* The job's own peak, or else the mean of those most like it; 0 if there are none. */
uint64_t peak_history_estimate(const struct peak_history *history,
                               const struct job_identity *identity);

/* Adds a build's jobs to the file. `run` is the id of its session. */
void peak_history_save(const struct build *build, const char *folder, const char *run);

#endif
