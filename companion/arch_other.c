/* Processors on which no entry is redirected. */
#include "companion/arch.h"

// NOLINTBEGIN(readability-non-const-parameter): the interface is that of the other processors
const char *arch_prepare(const uint8_t *entry, size_t function_size, void *replacement,
                         uint8_t *thunk, struct arch_patch *patch) {
    (void)entry;
    (void)function_size;
    (void)replacement;
    (void)thunk;
    (void)patch;
    return "functions can be redirected only on x86-64";
}
// NOLINTEND(readability-non-const-parameter)
