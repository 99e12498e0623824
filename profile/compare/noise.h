/* How far CPU times vary, for every estimate of a change. Each figure is a standard deviation, as a
 * share of the time. `scripts/bench try` and `scripts/bench gate` check the margins that follow. */
#ifndef CCPROF_COMPARE_NOISE_H
#define CCPROF_COMPARE_NOISE_H

#include <math.h>

/* The difference of two compiles that take turns on one core. A short one has few turns. */
static inline double noise_on_one_core(double ns) {
    return hypot(0.008, 0.02 * sqrt(30e6 / fmax(ns, 1e6)));
}

/* The difference of one step in two builds that run at once, on the same cores. */
#define NOISE_SIDE_BY_SIDE 0.04
/* One step against the others of its build, until there is evidence of the machine's own. */
#define NOISE_IN_A_BUILD 0.06

/* The part of a measured change that no repetition confirms. The longer side ends alone, and both
 * sides are recorded. */
#define BIAS_OF_A_CHANGE 0.03

/* A margin holds the truth 19 times in 20. It is so many deviations, if they are known from so many
 * degrees of freedom: Student's t. */
static inline double noise_deviations(double freedom) {
    return 1.96 + 2.4 / freedom + 3.5 / (freedom * freedom) + 4.8 / pow(freedom, 4);
}

#endif
