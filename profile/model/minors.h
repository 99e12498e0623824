/* The functions and instantiations that a vast build has no room to name. Each is known by a hash,
 * and its time goes to its set, until it has taken enough to be named after all. */
#ifndef CCPROF_MODEL_MINORS_H
#define CCPROF_MODEL_MINORS_H

#include "profile/util/memory.h"

struct minor {
    uint64_t hash;
    uint32_t stand_in; /* Its number, from 1; or 0 while it is new. */
    uint32_t count;
    float total_ns;
    union {
        float self_ns;            /* Of an instantiation. */
        uint32_t ir_instructions; /* Of a function. */
    };
};

/* Zeroed, it is empty; free its `slots`. A `struct map` would take three times the memory. */
struct minors {
    struct minor *slots;
    size_t slot_count;
    size_t count;
};

/* None moves until more than so many have been added. */
void minors_reserve(struct minors *minors, size_t more);

/* Adds a zeroed one if there is none. */
struct minor *minors_get(struct minors *minors, unsigned kind, const char *text, size_t size);

#endif
