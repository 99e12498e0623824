/* All that redirects need to know about a processor. */
#ifndef CCPROF_ARCH_H
#define CCPROF_ARCH_H

#include "include/companion.h"

/* Room for a jump to anywhere, and for a moved prologue with its jump back. */
#define ARCH_THUNK_SIZE 128
/* How far a thunk may lie from its function. */
#define ARCH_REACH ((uintptr_t)1 << 30)

struct arch_patch {
    uint8_t bytes[16]; /* To be written over the function's entry. */
    size_t size;
    void *original; /* In the thunk: runs the function as it was. */
};

/* Fills `thunk` and `patch` so as to divert the function to `replacement`, or if that is NULL,
 * through `watch`. Returns NULL, or the reason why it cannot be done safely. */
const char *arch_prepare(struct function_extent function, void *replacement, struct watch *watch,
                         uint8_t *thunk, struct arch_patch *patch);

/* Where its direct calls go, and its jumps that leave it. Returns how many it has stored. */
size_t arch_callees(struct function_extent function, void **callees, size_t capacity);

/* What a watched call that was entered calls as it ends. */
extern void (*arch_watch_leave)(void);

#endif
