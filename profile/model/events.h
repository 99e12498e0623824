/* Ways to look at a unit's events together. */
#ifndef CCPROF_MODEL_EVENTS_H
#define CCPROF_MODEL_EVENTS_H

#include "profile/model/unit.h"
#include "profile/util/memory.h"

struct walk_frame {
    const struct unit_event *event;
    const struct unit_node *node;
    uint64_t children_ns; /* Of the events directly inside. Whole only in `leave`. */
    uint64_t children_stalled_ns;
};

struct walk {
    const struct unit *unit;
    VECTOR(struct walk_frame) stack; /* The current event is last. */
    void *context;
};

/* Walks each thread's events as they nest. Either function may be NULL. */
void events_walk(const struct unit *unit, void (*enter)(struct walk *),
                 void (*leave)(struct walk *), void *context);

static inline const struct walk_frame *walk_current(const struct walk *walk) {
    return &walk->stack.items[walk->stack.count - 1];
}

/* How many had begun by then. */
size_t events_includes_begun(const struct unit *unit, uint64_t time_ns);

/* The innermost header that was being parsed at that time, or NULL. */
const struct unit_include *events_include_at(const struct unit *unit, uint64_t time_ns);

/* The symbol of the function that a pass's detail is about: of a loop, its function, and of an SCC,
 * the first. The caller frees it. */
char *events_function_of(const char *detail);

#endif
