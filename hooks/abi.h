/* The calls to and from the host that a plain C prototype cannot describe. */
#ifndef CCPROF_ABI_H
#define CCPROF_ABI_H

#include "preload/base.h"

/* C++ and Rust return a result of more than two words in memory, whose address comes before the
 * arguments on x86-64, and in a register of its own on aarch64. */
#ifdef __aarch64__
#define ABI_RESULT_ARGUMENTS 0
#else
#define ABI_RESULT_ARGUMENTS 1
#endif

/* A short std::string points into itself, so it must be built in place, and C cannot ask for that.
 */
void abi_call_for_result(void *result, const void *argument, void (*function)(void));

/* For a hook that must not depend on how many integers and pointers its function takes or returns.
 * It passes on more than any has, and the function ignores the rest. */
#define ABI_ANY_PARAMETERS                                                                    \
    uintptr_t w1, uintptr_t w2, uintptr_t w3, uintptr_t w4, uintptr_t w5, uintptr_t w6,       \
        uintptr_t w7, uintptr_t w8, uintptr_t w9, uintptr_t w10, uintptr_t w11, uintptr_t w12
#define ABI_ANY_ARGUMENTS w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12

struct abi_result {
    uintptr_t first;
    uintptr_t second;
};

typedef struct abi_result abi_any_function(ABI_ANY_PARAMETERS);

#endif
