/* Runs the steps of a plan again, each after making what it needs, and keeps what they write. */
#ifndef CCPROF_REPLAY_MAKING_H
#define CCPROF_REPLAY_MAKING_H

#include "profile/replay/experiment.h"

struct order {
    enum side side;
    struct step *step;
    enum level level;
    const char *recording; /* These two as in a task. A group has one core. */
    size_t group;
    bool may_fail; /* And the experiment goes on. */
    /* The results. */
    double cpu_ns;
    const char *errors; /* NULL unless it has failed. */
    const char *log;    /* The file with all that it printed. */
};

typedef VECTOR(struct order) order_list;

/* The compiles among them must have one level. Returns experiment_goes_on. */
bool making_run(struct experiment *experiment, order_list *orders);

/* Whether the step's real output is at hand. It takes a copy of the user's own if that will do. */
bool making_has_output(struct experiment *experiment, struct step *step);

/* Takes what the side's own build tool has made of the step. */
void making_keep_output(struct experiment *experiment, enum side side, struct step *step);

/* The path that the step is told to write. */
const char *making_output_path(struct experiment *experiment, enum side side,
                               const struct step *step);

#endif
