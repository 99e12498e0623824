/* An array that grows. A failure to do so stops the unit. */
#ifndef CCPROF_LIST_H
#define CCPROF_LIST_H

#include "preload/thread.h"

#define LIST_OF(type)    \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

static inline bool list_make_room(struct thread *thread, void *items, size_t *capacity,
                                  size_t item_size) {
    void *larger = thread_allocate(thread, *(void **)items, (2 * *capacity + 256) * item_size);
    if (larger) {
        *(void **)items = larger;
        *capacity = 2 * *capacity + 256;
    }
    return larger != NULL;
}

#define LIST_PUSH(thread, list, ...)                                                          \
    do {                                                                                      \
        if ((list)->count < (list)->capacity ||                                               \
            list_make_room(thread, &(list)->items, &(list)->capacity, sizeof *(list)->items)) \
            (list)->items[(list)->count++] = __VA_ARGS__;                                     \
    } while (0)

#endif
