/* The one judge of a change: what it costs, and whether it keeps the program. It replays the
 * recorded steps that the change reaches; or, where that could mislead, builds both sides. */
#ifndef CCPROF_PROVE_JUDGE_H
#define CCPROF_PROVE_JUDGE_H

#include "profile/prove/edit_cost.h"
#include "profile/prove/sameness.h"
#include "profile/prove/timing.h"

struct question {
    struct runner *runner;
    struct project *project;
    struct change *change;
    command_list commands; /* To build with; if there are none, those of the recording. */
    command_list checks;   /* To run on the new side once it is built. */
    double limit_percent;  /* Of a gate, or negative. */
};

struct judgement {
    struct experiment experiment;
    struct build_side sides[2];
    const char *why_built; /* Why replaying was not enough; or NULL. */
    struct timing timing;
    struct program_verdict program;
    struct edit_costs edits;
    const char *check_errors; /* NULL unless a check has failed. */
};

/* `judgement` must stay where it is. Its experiment says if a side has failed, and the runner if it
 * has had to stop. */
void judge_change(const struct question *question, struct judgement *judgement);

/* The rest of that, for an experiment whose plans are paired. It aligns the side that was not
 * recorded with the other. */
void judge_experiment(struct judgement *judgement, struct project *project, struct change *change,
                      const struct timing_request *request);

#endif
