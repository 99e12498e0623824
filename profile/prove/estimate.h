/* What a change costs, from as few timed pairs as give a narrow margin. It runs nothing itself. All
 * results are in the recording's time. */
#ifndef CCPROF_PROVE_ESTIMATE_H
#define CCPROF_PROVE_ESTIMATE_H

#include "profile/compare/gates.h"

/* A step that the change reaches, or several that replace each other. */
struct sampled {
    void *subject;
    double recorded_ns; /* 0 if the recorded side lacks it. */
    bool is_lone;       /* Only one side has it, so it cannot be paired. */
    bool must_pair;
    bool is_apart; /* It is not like the others, and says nothing of them. */
    double noise;  /* Of one round, if that is not on one core; or 0. */

    /* A timer sets these. */
    double sums_ns[2]; /* Of its rounds; for a lone one, of its one run. */
    unsigned rounds;
    double alone_ns;    /* Of the side that was not recorded, run by itself; or 0. */
    double work_change; /* As a share of the recorded side's count of work. */
    bool has_work;

    double delta_ns; /* The result. */
};

typedef VECTOR(struct sampled *) sample_list;

struct timer {
    /* Both return false if nothing more may be run. The first adds a round to each. The second is
     * called once, after the first round: it runs each on the other side, and sets the work of all.
     */
    bool (*time_pairs)(void *context, const sample_list *items);
    bool (*run_alone)(void *context, const sample_list *items);
    void *context;
};

struct sampling {
    sample_list items;
    enum side recorded_side;
    double whole_ns;      /* The recorded build. */
    double limit_percent; /* Of a gate, which the margin should not straddle; or negative. */
    double scale;         /* Of a lone item's time to the recording's; or 0 to find it. */
    double spare_ns;      /* What it may spend beyond the first round, on a narrower margin. */
};

/* The margin is infinite if too little could be timed. */
struct estimate estimate_change(const struct sampling *sampling, const struct timer *timer);

#endif
