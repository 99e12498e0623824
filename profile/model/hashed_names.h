/* The functions and instantiations that a vast build has no room to name. Each is known by a hash,
 * and its time goes to its set, until it has taken enough to be named after all. */
#ifndef CCPROF_MODEL_HASHED_NAMES_H
#define CCPROF_MODEL_HASHED_NAMES_H

#include "profile/util/memory.h"

struct hashed_name {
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
struct hashed_names {
    struct hashed_name *slots;
    size_t slot_count;
    size_t count;
};

/* None moves until more than so many have been added. */
void hashed_names_reserve(struct hashed_names *names, size_t more);

/* Adds a zeroed one if there is none. */
struct hashed_name *hashed_names_get(struct hashed_names *names, unsigned kind, const char *text,
                                     size_t size);

#endif
