/* Proves a fix: that its compiles make the same program, and how much less they cost. */
#ifndef CCPROF_TUNE_TRIAL_H
#define CCPROF_TUNE_TRIAL_H

#include "profile/tune/tune.h"

/* A candidate with less of the build is not worth a trial. */
#define SLIGHTEST_FIX 0.005

/* It is untried until something else is said. */
struct tried_fix *trial_open(struct tune *tune, enum fix_kind kind, const char *name,
                             double predicted_ns);
void trial_reject(struct tune *tune, struct tried_fix *fix, const char *reason);

/* Says what is being tried, if it fits in the budget. Otherwise the fix says so. */
bool trial_begin(struct tune *tune, struct tried_fix *fix, double cost_ns);

/* About what a trial of these sources would use, if the fix left `share` of their cost. */
double trial_cost(const source_list *sources, double share);

/* A copy with no cost, to be changed. */
struct compile *trial_copy(struct tune *tune, const struct compile *compile);

/* Each of the next three returns false if the runner has stopped. */

/* Finds what they compile to as they are. One that fails is left out. */
bool trial_learn(struct tune *tune, const source_list *sources);

/* Gives an objection to each that does not compile, or would change the program. */
bool trial_check(struct tune *tune, const compile_list *compiles);

/* Runs those that have no objection with the build's own flags, in turns with some of the compiles
 * that they would replace. Gives the fix its figures and its status. `made` is a header that they
 * need, whose cost is still as it was measured, or NULL. */
bool trial_time(struct tune *tune, struct tried_fix *fix, const compile_list *compiles,
                struct precompiled *made);

/* Later fixes are tried on top of it. */
void trial_accept(struct tune *tune, const struct tried_fix *fix, const compile_list *compiles);

/* The machine's speed now to that in the recording, and how well that is known. */
struct speed {
    VECTOR(double) ratios;
    double now_ns;
    double recorded_ns;
};
void speed_add(struct speed *speed, double now_ns, double recorded_ns);

/* Takes the costs that were measured at that speed, and frees it. Returns the factor for them. */
double trial_judge(struct tune *tune, struct tried_fix *fix, struct speed *speed, double before_ns,
                   double after_ns);

/* The least wall time of the build on its cores, with all that is accepted. */
double trial_wall_time(const struct tune *tune);

#endif
