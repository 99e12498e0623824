/* All that redirects need to know about a processor. */
#ifndef CCPROF_ARCH_H
#define CCPROF_ARCH_H

#include <stddef.h>
#include <stdint.h>

/* Room for a jump to anywhere, and for a moved prologue with its jump back. */
#define ARCH_THUNK_SIZE 128
/* How far a thunk may lie from its function. */
#define ARCH_REACH ((uintptr_t)1 << 30)

struct arch_patch {
    uint8_t bytes[16]; /* To be written over the function's entry. */
    size_t size;
    void *original; /* In the thunk: runs the function as it was. */
};

/* Fills `thunk` and `patch` so as to divert the function at `entry` to `replacement`. Returns NULL,
 * or the reason why it cannot be done safely. */
const char *arch_prepare(const uint8_t *entry, size_t function_size, void *replacement,
                         uint8_t *thunk, struct arch_patch *patch);

#endif
