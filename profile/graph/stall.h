/* The time in which nothing of a build ran, because one of its processes slept. */
#ifndef CCPROF_GRAPH_STALL_H
#define CCPROF_GRAPH_STALL_H

#include "profile/model/build.h"

/* A time in which a process had no child running. */
struct own_span {
    const struct process *process;
    uint64_t start_ns;
    uint64_t end_ns;
};
typedef VECTOR(struct own_span) own_spans;

struct stall {
    const struct process *process;
    uint64_t ns;     /* 0 if no stall is worth a finding. */
    uint64_t job_ns; /* The part of that in which the process counts as a job. */
};

/* That of the process which held the build up longest. It sorts the spans. */
struct stall stall_find(const struct build *build, own_spans *spans);

#endif
