/* What the graph of jobs says of wall time: its longest chain, and the build on other numbers of
 * cores. A job takes its busy time, and a crate's back end is shared out among cores. So its
 * figures are those of an idle machine, and are never to be set against elapsed times. */
#ifndef CCPROF_GRAPH_FORECAST_H
#define CCPROF_GRAPH_FORECAST_H

#include "profile/graph/job_graph.h"

#define FORECAST_COUNT 9 /* For 1, 2, 4 and so on to 256 cores. */

struct chain_link {
    const struct job *job;
    bool is_metadata; /* The next needs only that. */
    uint64_t ns;      /* Its part of the chain. */
};

struct forecast {
    uint64_t wall_ns[FORECAST_COUNT];
    uint64_t on_own_cores_ns;
    uint64_t as_it_ran_ns;      /* With no more jobs at once than it had. */
    uint64_t by_files_alone_ns; /* On its own cores, if no job were held back. */
    uint64_t on_twice_the_cores_ns;
    uint64_t in_best_order_ns; /* On its own cores, with the longest chains first. */
    uint64_t chain_ns;
    VECTOR(struct chain_link) chain; /* Empty if there is no graph. */
};

void forecast_make(struct forecast *forecast, const struct job_graph *graph, unsigned cores);

#endif
