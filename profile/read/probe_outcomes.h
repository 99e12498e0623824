/* What became of the globs of --probe in a whole build, and the warnings about that. */
#ifndef CCPROF_READ_PROBE_OUTCOMES_H
#define CCPROF_READ_PROBE_OUTCOMES_H

#include "profile/model/build.h"

/* Zeroed, it is empty. */
struct probe_outcomes {
    struct map globs;
    uint64_t overhead_ns;
    uint64_t cpu_ns;
};

void probe_outcomes_add(struct probe_outcomes *outcomes, struct build *build,
                        const struct unit *unit);

/* Call it once all units are in. It frees the outcomes. */
void probe_outcomes_warn(struct probe_outcomes *outcomes, struct build *build);

#endif
