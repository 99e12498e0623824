/* Times the steps that differ between two sides. It leaves each with its real output, its reads,
 * and its cost in the recording's time. */
#ifndef CCPROF_PROVE_TIMING_H
#define CCPROF_PROVE_TIMING_H

#include "profile/compare/gates.h"
#include "profile/replay/real_build.h"

struct timing_request {
    double limit_percent; /* These two as in struct sampling. */
    double spare_ns;
    const command_list *commands; /* That have built both sides, or NULL. */
    bool is_only_if_same; /* Both sides are built, and a change of the program need not be timed. */
    const char
        *recording; /* In which the new side's compiles have all been run already; or NULL. */
};

struct timing {
    struct estimate change;
    double base_ns; /* The whole build, before the change. */
    size_t reached; /* Compiles, */
    size_t paired;  /* and those of them that were timed on both sides. */
    bool has_other_work;
};

struct timing timing_measure(struct experiment *experiment, const struct timing_request *request);

#endif
