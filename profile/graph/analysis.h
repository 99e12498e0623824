/* The sums of a build's cost tables. Each table is dropped once it is summed, so that memory
 * follows the number of distinct names. */
#ifndef CCPROF_GRAPH_ANALYSIS_H
#define CCPROF_GRAPH_ANALYSIS_H

#include "profile/graph/include_graph.h"
#include "profile/graph/rebuild_costs.h"
#include "profile/model/cost_tree.h"
#include "profile/model/memory_use.h"

struct analysis {
    struct names names;
    struct cost_tree tree;
    struct include_graph includes;
    struct rebuild_costs rebuild_costs;
    struct map raisers;       /* Read them with raisers_of. */
    struct packages packages; /* These three once it is finished. */
    struct job_graph jobs;
    struct memory_use memory;
    uint64_t debug_ns[2];        /* Of the user's crates, and of their dependencies. */
    struct cost_visitor visitor; /* Also sees each table. May be zero. */
};

void analysis_init(struct analysis *analysis, const struct build *build);
void analysis_free(struct analysis *analysis);

/* A visitor. */
void analysis_add_unit(void *analysis, const struct build_unit *summary, const struct unit *unit);

/* Adds the time that no unit's inside has. Call it once the build is loaded. */
void analysis_finish(struct analysis *analysis);

/* Reads the build again, and shows each table to `visitor`. */
void analysis_revisit(struct analysis *analysis, struct build *build, struct cost_visitor visitor);

#endif
