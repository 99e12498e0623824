#include "hooks/abi.h"

#ifdef __aarch64__
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl abi_call_for_result\n"
        ".hidden abi_call_for_result\n"
        ".type abi_call_for_result, %function\n"
        "abi_call_for_result:\n"
        "    .cfi_startproc\n"
        "    mov x8, x0\n"
        "    mov x0, x1\n"
        "    mov x16, x2\n"
        "    br x16\n"
        "    .cfi_endproc\n"
        ".popsection\n");
#else
void abi_call_for_result(void *result, const void *argument, void (*function)(void)) {
    ((void (*)(void *, const void *))function)(result, argument);
}
#endif
