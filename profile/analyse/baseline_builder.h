/* Makes a baseline from a recording, as its units are read. */
#ifndef CCPROF_COLLECTOR_H
#define CCPROF_COLLECTOR_H

#include "profile/diff/parts.h"
#include "profile/model/baseline.h"

struct collector {
    struct cutter cutter;
    struct map units; /* By the address of their summaries. */
};

/* The collector must then stay where it is. */
void collector_init(struct collector *collector, struct baseline *baseline,
                    const struct build *build);

/* A visitor. */
void collector_add_unit(void *collector, const struct build_unit *summary, const struct unit *unit);

/* Completes the baseline once the build is loaded, and frees the collector. */
void collector_finish(struct collector *collector, const struct build *build);

#endif
