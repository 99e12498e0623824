/* What an edit to each of the user's files would make a plan run again, on both sides. */
#ifndef CCPROF_PROVE_EDIT_COST_H
#define CCPROF_PROVE_EDIT_COST_H

#include "profile/replay/project.h"

struct edit_cost {
    const char *path;
    unsigned commits; /* Of git's latest. */
    size_t units[2];
    double ns[2];
};

struct edit_costs {
    VECTOR(struct edit_cost) files; /* Those that have changed most come first. */
    /* Of an edit to one file, chosen as often as git's history has it. Without any, all are alike.
     */
    double mean_ns[2];
    bool has_history;
};

/* Whether git tracks the file; or without git, whether it is the project's and no build's. */
bool edit_costs_is_by_hand(const struct project *project, const char *path);

/* Free its `files`. */
struct edit_costs edit_costs_compare(struct project *project, const struct plan *const plans[2]);

#endif
