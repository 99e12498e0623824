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
#define ABI_ANY_PARAMETERS                                                              \
    uintptr_t w1, uintptr_t w2, uintptr_t w3, uintptr_t w4, uintptr_t w5, uintptr_t w6, \
        uintptr_t w7, uintptr_t w8, uintptr_t w9, uintptr_t w10, uintptr_t w11, uintptr_t w12
#define ABI_ANY_ARGUMENTS w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12

struct abi_result {
    uintptr_t first;
    uintptr_t second;
};

typedef struct abi_result abi_any_function(ABI_ANY_PARAMETERS);

/* An export cannot be withdrawn from a host that has another signature for it. So it is a gate,
 * which asks where the call is to go, and jumps there with the registers and stack as they were. */
struct abi_gate {
    void *hook;
    void *(*choose)(const struct abi_gate *gate, const void *caller);
    const char *symbol;
    unsigned number; /* For `choose`. */
};

/* While it is set, each call goes to its hook unasked. */
extern bool abi_gates_are_open HIDDEN;

// clang-format off
#if defined __x86_64__
#define ABI_GATE_CODE(gate)                  \
    "endbr64\n"                              \
    "lea " gate "(%rip), %r11\n"             \
    "cmpb $0, abi_gates_are_open(%rip)\n"    \
    "je abi_ask_gate\n"                      \
    "jmp *(%r11)\n"
#elif defined __aarch64__
#define ABI_GATE_CODE(gate)                          \
    "hint 34\n" /* bti c */                          \
    "adrp x17, " gate "\n"                           \
    "add x17, x17, :lo12:" gate "\n"                 \
    "adrp x16, abi_gates_are_open\n"                 \
    "ldrb w16, [x16, :lo12:abi_gates_are_open]\n"    \
    "cbnz w16, 1f\n"                                 \
    "b abi_ask_gate\n"                               \
    "1: ldr x16, [x17]\n"                            \
    "br x16\n"
#endif

#ifdef ABI_GATE_CODE
#define ABI_EXPORT(symbol, hook, choose, number)                                               \
    __attribute__((used)) const struct abi_gate gate_##hook = {hook, choose, symbol, number};  \
    __asm__(".pushsection .text\n"                                                             \
            ".balign 16\n"                                                                     \
            ".globl " symbol "\n"                                                              \
            ".type " symbol ", %function\n"                                                    \
            symbol ": .cfi_startproc\n"                                                        \
            ABI_GATE_CODE("gate_" #hook)                                                       \
            ".cfi_endproc\n"                                                                   \
            ".size " symbol ", . - " symbol "\n"                                               \
            ".popsection\n")
#else
/* Other processors have no gates, so a hook must also know to stand aside. */
#define ABI_EXPORT(symbol, hook, choose, number)                          \
    const struct abi_gate gate_##hook = {hook, choose, symbol, number};   \
    EXPORT __typeof__(hook) export_##hook __asm__(symbol) __attribute__((alias(#hook)))
#endif
// clang-format on

#endif
