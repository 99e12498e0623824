/* How much memory a build's processes held together. Each counts with its peak so far; one that was
 * seen only from outside counts with its peak throughout. Mapped files, which are mostly the
 * compiler's own code, count once. */
#ifndef CCPROF_MODEL_MEMORY_USE_H
#define CCPROF_MODEL_MEMORY_USE_H

#include "profile/model/build.h"

struct memory_point {
    uint64_t time_ns; /* On the build's clock. It holds until the next. */
    uint64_t bytes;
};
typedef VECTOR(struct memory_point) memory_curve;

struct memory_holder {
    const struct build_unit *unit;
    uint64_t bytes; /* Without mapped files. */
};
typedef VECTOR(struct memory_holder) memory_holders;

/* What --memory-limit did in all. */
struct holds {
    uint64_t jobs; /* Those that waited. */
    uint64_t ns;
    uint64_t stops;
    uint64_t lost_cpu_ns;
};

struct memory_use {
    memory_curve curve;
    struct memory_point peak;
    memory_holders at_peak; /* Both lists have the largest first. */
    memory_holders jobs;    /* Each with its own peak. A link inside a crate is part of that. */
    uint64_t other_bytes;   /* At the peak, in mapped files and outside all units. */
    struct holds holds;
};

void memory_use_find(struct memory_use *use, const struct build *build);
void memory_use_free(struct memory_use *use);

/* The curve in at most about so many points, each the highest of those that it stands for. Free the
 * items. */
memory_curve memory_curve_outline(const memory_curve *curve, size_t most);

/* How many jobs were held back at each time, in place of bytes. Free the items. */
memory_curve memory_use_held_jobs(const struct build *build);

/* The most that a process and its descendants held at once, without mapped files. */
uint64_t memory_use_of_tree(const struct process *root);

/* What a build can take of so much. The rest is for the kernel, and for jobs to grow in. */
uint64_t memory_usable(uint64_t bytes);

/* How many of the largest jobs fit in the capacity together, in whatever order they come. */
size_t memory_use_safe_jobs(const struct memory_use *use, uint64_t capacity_bytes);

struct holds memory_use_holds(const struct build *build);

/* Whether it died of SIGKILL in a build in which the kernel killed for lack of memory. */
bool memory_use_was_fatal(const struct build *build, const struct build_unit *unit);

/* Less is only the time that it takes to ask. */
#define SHORTEST_HOLD_NS 50000000

static inline bool process_was_held(const struct process *process) {
    return process->hold.ns >= SHORTEST_HOLD_NS || process->hold.stops;
}

/* When the build tool started it, on the build's clock. */
static inline uint64_t process_arrival(const struct process *process) {
    uint64_t since_ns = process->hold.since_epoch_ns;
    return time_less(process->start_ns,
                     since_ns ? time_less(process->start_epoch_ns, since_ns) : 0);
}

/* The process that waited on the unit's behalf, or NULL. */
const struct process *memory_use_held_for(const struct build_unit *unit);

#endif
