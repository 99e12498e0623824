/* Processors on which no entry is redirected. */
#include "companion/arch.h"

// NOLINTBEGIN(readability-non-const-parameter): the interface is that of the other processors
const char *arch_prepare(struct function_extent function, struct arch_target target, uint8_t *thunk,
                         struct arch_patch *patch) {
    (void)function;
    (void)target;
    (void)thunk;
    (void)patch;
    return "functions can be redirected only on x86-64 and aarch64";
}
// NOLINTEND(readability-non-const-parameter)

size_t arch_callees(struct function_extent function, void **callees, size_t capacity) {
    (void)function;
    (void)callees;
    (void)capacity;
    return 0;
}
