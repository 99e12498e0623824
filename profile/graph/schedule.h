/* What the processes' times say of a build: its tools, its critical path, and its idle cores. */
#ifndef CCPROF_GRAPH_SCHEDULE_H
#define CCPROF_GRAPH_SCHEDULE_H

#include "profile/graph/forecast.h"
#include "profile/graph/reasons.h"
#include "profile/graph/stall.h"

/* Its self time is its CPU time and its waiting. */
struct tool_row {
    struct row row;
    uint64_t cpu_ns;
    uint64_t outside_units_ns;
};

struct path_step {
    struct row row; /* Its subject is the process. */
    uint64_t start_ns;
    bool is_gap; /* The chain's next job waited for a core, or for the build tool. */
};

struct idle_span {
    uint64_t start_ns;
    uint64_t end_ns;
    int cores;
};

struct schedule {
    struct map tools;
    uint64_t all_tools_ns;         /* Their self times, summed. */
    VECTOR(struct path_step) path; /* In time order. Its times add up to the build's. */
    struct forecast forecast;      /* If it has a chain, that is the path. */
    struct reasons reasons;
    struct stall stall;
    /* A job is a process that is not waiting, for a child or for input. */
    uint64_t job_ns;       /* Summed over jobs. */
    uint64_t underused_ns; /* The time with fewer jobs than cores, */
    uint64_t idle_core_ns; /* and that time summed over the spare cores. */
    VECTOR(struct idle_span) idle_spans;
};

void schedule_analyse(struct schedule *schedule, struct build *build,
                      const struct job_graph *graph);
/* The most wall time that a better order could save. A stall is no part of it. */
uint64_t schedule_idle_time(const struct schedule *schedule, const struct build *build);

void schedule_free(struct schedule *schedule);

#endif
