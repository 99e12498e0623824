/* What touching each of the user's files would run again: the jobs that read it, and all that
 * follow from those. */
#ifndef CCPROF_GRAPH_REBUILD_COSTS_H
#define CCPROF_GRAPH_REBUILD_COSTS_H

#include "profile/graph/crate_times.h"

/* Its row counts compiles as its units. */
struct rebuild_cost {
    struct row row;
    const struct name *file;
    uint64_t links; /* With archives. */
    uint64_t commits;
    /* An incremental cache spares an edit much of the recorded time. So its time is that of
     * recorded edits, to it or else to its crate; and without any, an upper bound. */
    uint32_t measured_edits;
    bool is_of_its_crate;
    bool is_upper_bound;
    VECTOR(const struct build_unit *) readers;
};

struct rebuild_costs {
    struct map files; /* By their names. */
    bool has_history;
    struct map crate_times;
};

void rebuild_costs_init(struct rebuild_costs *self);
void rebuild_costs_free(struct rebuild_costs *self);
void rebuild_costs_add(struct rebuild_costs *self, struct names *names,
                       const struct cost_table *costs);
void rebuild_costs_finish(struct rebuild_costs *self, const struct build *build,
                          const struct job_graph *graph);

/* Appends the jobs that a touch runs again to `jobs`. `marks` has a word for each job, none of
 * which may be `mark` yet. */
typedef VECTOR(const struct job *) job_list;
void rebuild_costs_follow(const struct rebuild_cost *cost, const struct job_graph *graph,
                          uint32_t *marks, uint32_t mark, job_list *jobs);

/* What its time rests on, in a sentence; or NULL if that is simply the recording. */
const char *rebuild_cost_basis(const struct rebuild_cost *cost, struct arena *arena);

/* Its time for each of the commits that change it; or its time, if the build has no history. */
uint64_t rebuild_cost_weight(const struct rebuild_costs *self, const struct rebuild_cost *cost);

#endif
