/* A queue that gives back the item with the least key. */
#ifndef CCPROF_UTIL_HEAP_H
#define CCPROF_UTIL_HEAP_H

#include "profile/util/memory.h"

struct heap_entry {
    int64_t key;
    void *item;
};

typedef VECTOR(struct heap_entry) heap;

void heap_push(heap *self, int64_t key, void *item);

/* It must not be empty. */
struct heap_entry heap_pop(heap *self);

#endif
