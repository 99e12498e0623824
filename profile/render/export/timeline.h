/* One Chrome trace of a whole build: its processes on lanes, and the inside of each unit. */
#ifndef CCPROF_RENDER_EXPORT_TIMELINE_H
#define CCPROF_RENDER_EXPORT_TIMELINE_H

#include "profile/model/build.h"

#include <stdio.h>

/* Durations are sorted into this many classes, a quarter of a doubling apart. */
#define TIMELINE_CLASSES 256

/* What must be known before writing. Zero it, and let timeline_measure visit the units. */
struct timeline {
    uint64_t bytes[TIMELINE_CLASSES];
    uint64_t events[TIMELINE_CLASSES];
    struct map totals;
};

void timeline_measure(void *timeline, const struct build_unit *summary, const struct unit *unit);

struct timeline_cut {
    uint64_t shortest_ns; /* Shorter events are left out, but never a unit or its process. */
    uint64_t left_out;
};

/* The cut that leaves about `max_bytes` at most. Call it once. */
struct timeline_cut timeline_choose_cut(struct timeline *timeline, const struct build *build,
                                        uint64_t max_bytes);

/* `remark` may be NULL. Returns whether all was written. */
bool timeline_write(FILE *file, const struct timeline *timeline, struct build *build,
                    struct timeline_cut cut, const char *remark);

void timeline_free(struct timeline *timeline);

#endif
