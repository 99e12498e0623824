/* Two sides of a change, each a snapshot of the files with a plan of its build. */
#ifndef CCPROF_REPLAY_EXPERIMENT_H
#define CCPROF_REPLAY_EXPERIMENT_H

#include "profile/compare/pairing.h"
#include "profile/replay/plan.h"
#include "profile/replay/runner.h"
#include <assert.h>

struct build_side {
    struct view view;
    struct plan plan;       /* A step that the change does not reach is in both plans. */
    struct map precompiled; /* The level at which each such header now stands in the view. */
    struct recorded *built; /* What its own build tool did, or NULL. */
    struct recorded *timed; /* The steps that were timed, or NULL. */
};

/* One may be NULL. */
struct step_pair {
    struct step *sides[2];
};

struct failure {
    enum side side;
    const struct step *step; /* NULL for a command of the user's. */
    const char *errors;      /* As they were printed. NULL if nothing has failed. */
    const char *error;       /* The first, in one line. */
};

struct experiment {
    struct runner *runner;
    struct build_side *sides[2];
    /* A whole build of one side, whose times say what share of the build each step is. */
    struct recorded *recorded;
    enum side recorded_side;
    VECTOR(struct step_pair) pairs; /* The steps that are not in both plans, by their keys. */
    struct failure failure;
    struct arena arena;
};

/* Call it once both plans are whole. */
void experiment_pair_steps(struct experiment *self);

/* The compiles that only this side has, by the files that they read: a batch, by its sources. */
struct map experiment_lone_readers(const struct experiment *self, enum side side);

/* Notes the task's errors, unless there is a failure already. */
void experiment_fail(struct experiment *self, enum side side, const struct step *step,
                     const struct task *task);

static inline bool experiment_goes_on(const struct experiment *self) {
    return !self->runner->stop && !self->failure.errors;
}

static inline struct step *step_pair_any(const struct step_pair *pair) {
    struct step *step = pair->sides[SIDE_NEW] ? pair->sides[SIDE_NEW] : pair->sides[SIDE_BASE];
    assert(step);
    return step;
}

static inline bool step_pair_is_lone(const struct step_pair *pair) {
    return !pair->sides[SIDE_BASE] || !pair->sides[SIDE_NEW];
}

#endif
