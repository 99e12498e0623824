/* An entry's first instruction becomes a branch to its thunk, which goes on to the replacement.
 * That instruction moves to the thunk, and is followed by a branch back. Any call may spoil x16 and
 * x17. */
#include "companion/arch.h"

#include <string.h>

#define ORIGINAL_OFFSET 8 /* In instructions. */
#define BRANCH 0x14000000U
#define BRANCH_TO_X16 0xd61f0200U
#define LOAD_LITERAL(reg, distance) (0x58000000U | (distance) << 5 | (reg))
#define BREAKPOINT 0xd4200000U

_Static_assert(offsetof(struct watch, enter) == 0 && offsetof(struct watch, original) == 8,
               "call_watched reads these");

/* A watched function's thunk comes here, with the watch in x17. The frame holds a copy of the
 * stack's arguments at 0, the integer registers at 128, the vector registers at 208, and its link
 * at 336. */
void call_watched(void) __attribute__((visibility("hidden")));
// clang-format off
__asm__(".macro each_register move\n"
        "    \\move x0, x1, [sp, 128]\n"
        "    \\move x2, x3, [sp, 144]\n"
        "    \\move x4, x5, [sp, 160]\n"
        "    \\move x6, x7, [sp, 176]\n"
        "    \\move x8, x17, [sp, 192]\n"
        "    \\move q0, q1, [sp, 208]\n"
        "    \\move q2, q3, [sp, 240]\n"
        "    \\move q4, q5, [sp, 272]\n"
        "    \\move q6, q7, [sp, 304]\n"
        ".endm\n"
        ".macro leave_frame\n"
        "    ldp x29, x30, [sp, 336]\n"
        "    add sp, sp, 352\n"
        "    .cfi_restore x29\n"
        "    .cfi_restore x30\n"
        "    .cfi_def_cfa_offset 0\n"
        ".endm\n"
        ".pushsection .text\n"
        ".balign 4\n"
        ".type call_watched, %function\n"
        "call_watched:\n"
        "    .cfi_startproc\n"
        "    .cfi_personality 0x1b, arch_leave_by_exception\n"
        "    hint 34\n" /* bti c */
        "    sub sp, sp, 352\n"
        "    .cfi_def_cfa_offset 352\n"
        "    stp x29, x30, [sp, 336]\n"
        "    .cfi_offset x29, -16\n"
        "    .cfi_offset x30, -8\n"
        "    add x29, sp, 336\n"
        "    each_register stp\n"
        "    mov x0, x17\n"
        "    add x1, sp, 128\n"
        "    ldr x16, [x17]\n"
        "    blr x16\n"
        "    tst w0, 0xff\n"
        "    each_register ldp\n"
        "    ldr x16, [x17, 8]\n"
        "    b.eq 1f\n"
        "    .irp at, 0, 32, 64, 96\n"
        "        ldp q16, q17, [sp, 352 + \\at]\n"
        "        stp q16, q17, [sp, \\at]\n"
        "    .endr\n"
        "    blr x16\n"
        "    each_register stp\n"
        "    adrp x16, arch_watch_leave\n"
        "    ldr x16, [x16, :lo12:arch_watch_leave]\n"
        "    blr x16\n"
        "    each_register ldp\n"
        "    .cfi_remember_state\n"
        "    leave_frame\n"
        "    ret\n"
        "1:  .cfi_restore_state\n"
        "    leave_frame\n"
        "    br x16\n"
        "    .cfi_endproc\n"
        ".size call_watched, . - call_watched\n"
        ".popsection\n");
// clang-format on

static intptr_t signed_field(uint32_t instruction, unsigned lowest, unsigned bits) {
    return (int32_t)(instruction << (32 - lowest - bits)) >> (32 - bits);
}

static bool is_call(uint32_t instruction) {
    return instruction >> 26 == 0x25;
}

static bool is_plain_branch(uint32_t instruction) {
    return instruction >> 26 == 0x05;
}

/* The bits in which a branch on flags, on zero or on a bit has its distance; or 0. */
static unsigned condition_reach(uint32_t instruction) {
    unsigned family = instruction >> 25 & 0x3f;
    return instruction >> 24 == 0x54 || family == 0x1a ? 19 : family == 0x1b ? 14 : 0;
}

/* Where a direct branch or call goes, or NULL. */
static const uint32_t *target_of(const uint32_t *at) {
    return is_call(*at) || is_plain_branch(*at) ? at + signed_field(*at, 0, 26)
           : condition_reach(*at)               ? at + signed_field(*at, 5, condition_reach(*at))
                                                : NULL;
}

static bool put_branch(uint32_t *to, const uint32_t *address, const uint32_t *target) {
    intptr_t distance = ((intptr_t)target - (intptr_t)address) / (intptr_t)sizeof *to;
    *to = BRANCH | ((uint32_t)distance & 0x3ffffff);
    return signed_field(*to, 0, 26) == distance;
}

static uint32_t *put_far_branch(uint32_t *to, const void *target) {
    to[0] = LOAD_LITERAL(16, 2);
    to[1] = BRANCH_TO_X16;
    return mempcpy(to + 2, &target, sizeof target);
}

static uint32_t *put_constant(uint32_t *to, unsigned reg, uintptr_t value) {
    to[0] = LOAD_LITERAL(reg, 2);
    to[1] = BRANCH | 3;
    return mempcpy(to + 2, &value, sizeof value);
}

/* Returns the end of the copy, or NULL if the instruction cannot move. */
static uint32_t *move_instruction(uint32_t *to, const uint32_t *from) {
    uint32_t instruction = *from;
    bool loads_literal = (instruction & 0x3b000000) == 0x18000000;
    /* A debugger will put its own copy of a breakpoint's word back. */
    if (is_call(instruction) || loads_literal || (instruction & 0xffe0001f) == BREAKPOINT)
        return NULL;
    if ((instruction & 0x1f000000) == 0x10000000) { /* adr, or with the top bit adrp */
        uintptr_t distance =
            (uintptr_t)(signed_field(instruction, 5, 19) * 4) | (instruction >> 29 & 3);
        return put_constant(to, instruction & 0x1f,
                            instruction >> 31 ? ((uintptr_t)from & ~0xfffUL) + (distance << 12)
                                              : (uintptr_t)from + distance);
    }
    if (condition_reach(instruction)) {
        uint32_t field = ((1U << condition_reach(instruction)) - 1) << 5;
        *to++ = (instruction & ~field) | 2 << 5;
        *to++ = BRANCH | 2;
    }
    if (target_of(from))
        return put_branch(to, to, target_of(from)) ? to + 1 : NULL;
    *to = instruction;
    return to + 1;
}

size_t arch_callees(struct function_extent function, void **callees, size_t capacity) {
    const uint32_t *entry = function.entry;
    const uint32_t *end = entry + function.size / sizeof *entry;
    size_t count = 0;
    for (const uint32_t *at = entry; at < end && count < capacity; at++) {
        if ((is_call(*at) || is_plain_branch(*at)) &&
            (target_of(at) < entry || target_of(at) >= end))
            callees[count++] = (void *)target_of(at);
    }
    return count;
}

const char *arch_prepare(struct function_extent function, struct arch_target target, uint8_t *thunk,
                         struct arch_patch *patch) {
    const uint32_t *entry = function.entry;
    uint32_t *start = (uint32_t *)(void *)thunk;
    if (target.way == ARCH_CALL)
        return "functions can be probed only on x86-64";
    if (function.size < sizeof *entry)
        return "a function is too short to redirect";
    for (const uint32_t *at = entry; at < entry + function.size / sizeof *entry; at++) {
        if (!is_call(*at) && target_of(at) == entry)
            return "a function branches into its first instructions";
    }
    uint32_t *back = move_instruction(start + ORIGINAL_OFFSET, entry);
    if (!back)
        return "a function's first instructions cannot be moved";
    if (target.way == ARCH_REPLACE)
        put_far_branch(start, target.code);
    else
        put_far_branch(put_constant(start, 17, (uintptr_t)target.context), call_watched);
    *patch = (struct arch_patch){.size = sizeof *entry, .original = start + ORIGINAL_OFFSET};
    uint32_t branch;
    bool is_near = put_branch(back, back, entry + 1) && put_branch(&branch, entry, start);
    if (is_near)
        memcpy(patch->bytes, &branch, sizeof branch);
    return is_near ? NULL : "there is no free memory near the library";
}
