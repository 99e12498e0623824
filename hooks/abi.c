#include "hooks/abi.h"

__attribute__((used)) bool abi_gates_are_open;

_Static_assert(offsetof(struct abi_gate, hook) == 0 && offsetof(struct abi_gate, choose) == 8,
               "the gates read these");

// clang-format off
#if defined __x86_64__
/* The gate is in r11. */
__asm__(".pushsection .text\n"
        ".globl abi_ask_gate\n"
        ".hidden abi_ask_gate\n"
        ".type abi_ask_gate, @function\n"
        "abi_ask_gate:\n"
        "    .cfi_startproc\n"
        "    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax\n"
        "        push %\\register\n"
        "        .cfi_adjust_cfa_offset 8\n"
        "    .endr\n"
        "    sub $128, %rsp\n"
        "    .cfi_adjust_cfa_offset 128\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "        movups %xmm\\number, 16 * \\number(%rsp)\n"
        "    .endr\n"
        "    mov %r11, %rdi\n"
        "    mov 184(%rsp), %rsi\n"
        "    call *8(%r11)\n"
        "    mov %rax, %r11\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "        movups 16 * \\number(%rsp), %xmm\\number\n"
        "    .endr\n"
        "    add $128, %rsp\n"
        "    .cfi_adjust_cfa_offset -128\n"
        "    .irp register, rax, r9, r8, rcx, rdx, rsi, rdi\n"
        "        pop %\\register\n"
        "        .cfi_adjust_cfa_offset -8\n"
        "    .endr\n"
        "    jmp *%r11\n"
        "    .cfi_endproc\n"
        ".size abi_ask_gate, . - abi_ask_gate\n"
        ".popsection\n");
#elif defined __aarch64__
/* The gate is in x17. */
__asm__(".macro each_argument move\n"
        "    \\move x0, x1, [sp, 16]\n"
        "    \\move x2, x3, [sp, 32]\n"
        "    \\move x4, x5, [sp, 48]\n"
        "    \\move x6, x7, [sp, 64]\n"
        "    \\move x8, x9, [sp, 80]\n"
        "    \\move q0, q1, [sp, 96]\n"
        "    \\move q2, q3, [sp, 128]\n"
        "    \\move q4, q5, [sp, 160]\n"
        "    \\move q6, q7, [sp, 192]\n"
        ".endm\n"
        ".pushsection .text\n"
        ".balign 4\n"
        ".globl abi_ask_gate\n"
        ".hidden abi_ask_gate\n"
        ".type abi_ask_gate, %function\n"
        "abi_ask_gate:\n"
        "    .cfi_startproc\n"
        "    stp x29, x30, [sp, -224]!\n"
        "    .cfi_def_cfa_offset 224\n"
        "    .cfi_offset x29, -224\n"
        "    .cfi_offset x30, -216\n"
        "    mov x29, sp\n"
        "    each_argument stp\n"
        "    mov x0, x17\n"
        "    mov x1, x30\n"
        "    ldr x16, [x17, 8]\n"
        "    blr x16\n"
        "    mov x16, x0\n"
        "    each_argument ldp\n"
        "    ldp x29, x30, [sp], 224\n"
        "    .cfi_restore x29\n"
        "    .cfi_restore x30\n"
        "    .cfi_def_cfa_offset 0\n"
        "    br x16\n"
        "    .cfi_endproc\n"
        ".size abi_ask_gate, . - abi_ask_gate\n"
        ".popsection\n");
#endif
// clang-format on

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
