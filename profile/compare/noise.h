/* How far CPU times vary, for every estimate of a change. Unless it says otherwise, a figure is a
 * standard deviation, as a share of the time. `scripts/bench try` and `scripts/bench gate` check
 * the margins that follow. */
#ifndef CCPROF_COMPARE_NOISE_H
#define CCPROF_COMPARE_NOISE_H

#include <math.h>

/* Two builds that ran apart, as `diff` has them. */

/* One part's scaled time, the ratio of two speed probes, and raw time. */
#define NOISE_OF_A_PART 0.11
#define NOISE_OF_PROBES 0.1
#define NOISE_OF_RAW_TIME 0.2
/* A probe with so many samples has twice the variance of one from plenty. */
#define NOISE_FEW_SAMPLES 8
/* Passes take turns, and so meet the same load: their times have this much of the noise. */
#define NOISE_SHARE_OF_PASSES 0.7
/* Interrupts and page faults come as lumps of about this much, so a short row varies more. */
#define NOISE_LUMP_NS 300e3
/* Once in some tens of builds, one run of a pass is held up for as long as this. */
#define NOISE_LONGEST_STALL_NS 50e6
/* Neighbours on one core, or in the caches, can slow a compiler so many times more than the probe.
 */
#define NOISE_WORST_NEIGHBOURS 2.6
/* One kind of processor can suit the probe better than it does a compiler. */
#define BIAS_OF_ANOTHER_PROCESSOR 0.2
/* What an option that moves no count may still cost a unit. */
#define BIAS_OF_IDLE_FLAGS 0.02

/* Starting and ending a process: its page faults slow in their own way under load, in all units. */
#define NOISE_OF_A_REST 0.3
#define NOISE_OF_A_LINK 0.2
/* A unit that has no counterpart meets a load of its own, which nothing measures. */
#define NOISE_OF_A_LONE_UNIT 0.11

/* Units whose flags act. Work whose counts stay the same tells the speed at its own end of the
 * compiler but for what the flags do to it too, which more builds would not show. */
#define BIAS_OF_FRONT_END 0.04
#define BIAS_OF_PASSES 0.045
/* Another standard has more rules to check in the same declarations. */
#define BIAS_OF_OTHER_SOURCE 0.12
/* One end tells less of the other, which runs at another time: in one unit, and in all alike. */
#define NOISE_BETWEEN_ENDS 0.25
#define NOISE_BETWEEN_ALL_ENDS 0.05
/* The units whose flags are the same tell of them so well. */
#define NOISE_OF_OTHER_UNITS 0.08
/* What is assumed of the rest of their processes, as a share of the assumed change. */
#define BIAS_OF_A_REST 0.4

/* The most that noise can slow the same work, as shares of the time in question. */
struct noise_limits {
    double shared;   /* In all units alike: contention for the caches slows some code more. */
    double own;      /* In each by itself. */
    double share;    /* Less than this share of the build is never believed, */
    double least_ns; /* nor is less than this, which page faults in cold code can take, */
    double lone_ns;  /* nor less than this if one unit has nearly all of it. */
    double per_run;  /* In each run by itself. */
};

/* Passes take turns every few microseconds, and so meet the same load. Phases and parts do not, nor
 * does a pass that spends its time in a few long runs. */
static const struct noise_limits noise_of_passes = {0.12, 0.25, 0.005, 22e6, 30e6, 1};
static const struct noise_limits noise_of_phases = {0.35, 0.7, 0.015, 30e6, 50e6, 0};
static const struct noise_limits noise_of_parts = {0.5, 1.2, 0.02, 30e6, 60e6, 0};
static const struct noise_limits noise_of_rests = {1.5, 2, 0.02, 60e6, 120e6, 0};

/* Two sides that run at once, as `try` has them. */

/* The difference of two compiles that take turns on one core. A short one has few turns. */
static inline double noise_on_one_core(double ns) {
    return hypot(0.011, 0.027 * sqrt(30e6 / fmax(ns, 1e6)));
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
