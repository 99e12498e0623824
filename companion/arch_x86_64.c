/* An entry becomes a five-byte jump to its thunk, which jumps on to the replacement. The
 * instructions that the jump overwrote move to the thunk, and end with a jump back. */
#include "companion/arch.h"

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <string.h>

#define CALL_OPCODE 0xe8
#define JUMP_OPCODE 0xe9
#define JUMP_SIZE 5
#define SHORT_REACH 128
#define ORIGINAL_OFFSET 32

_Static_assert(offsetof(struct watch, enter) == 0 && offsetof(struct watch, original) == 8,
               "call_watched reads these");

/* A watched function's thunk comes here, with the watch in r11. The frame holds a copy of the
 * stack's arguments at 0, the integer registers at 128, and the vector registers at 208. */
void call_watched(void) __attribute__((visibility("hidden")));
// clang-format off
__asm__(".macro each_register integer_move, vector_move\n"
        "    .set offset, 128\n"
        "    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\n"
        "        \\integer_move %\\register\n"
        "        .set offset, offset + 8\n"
        "    .endr\n"
        "    .set offset, 208\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "        \\vector_move %xmm\\number\n"
        "        .set offset, offset + 16\n"
        "    .endr\n"
        ".endm\n"
        ".macro save_integer name\n mov \\name, offset(%rsp)\n .endm\n"
        ".macro load_integer name\n mov offset(%rsp), \\name\n .endm\n"
        ".macro save_vector name\n movups \\name, offset(%rsp)\n .endm\n"
        ".macro load_vector name\n movups offset(%rsp), \\name\n .endm\n"
        ".pushsection .text\n"
        ".type call_watched, @function\n"
        "call_watched:\n"
        "    .cfi_startproc\n"
        "    .cfi_personality 0x1b, arch_leave_by_exception\n"
        "    endbr64\n"
        "    sub $344, %rsp\n"
        "    .cfi_adjust_cfa_offset 344\n"
        "    each_register save_integer, save_vector\n"
        "    mov %r11, %rdi\n"
        "    lea 128(%rsp), %rsi\n"
        "    call *(%r11)\n"
        "    test %al, %al\n"
        "    each_register load_integer, load_vector\n"
        "    jz 1f\n"
        "    .irp at, 0, 16, 32, 48, 64, 80, 96, 112\n"
        "        movups 352 + \\at(%rsp), %xmm8\n"
        "        movups %xmm8, \\at(%rsp)\n"
        "    .endr\n"
        "    call *8(%r11)\n"
        "    each_register save_integer, save_vector\n"
        "    call *arch_watch_leave(%rip)\n"
        "    each_register load_integer, load_vector\n"
        "    add $344, %rsp\n"
        "    .cfi_adjust_cfa_offset -344\n"
        "    ret\n"
        "1:  .cfi_adjust_cfa_offset 344\n"
        "    add $344, %rsp\n"
        "    .cfi_adjust_cfa_offset -344\n"
        "    jmp *8(%r11)\n"
        "    .cfi_endproc\n"
        ".size call_watched, . - call_watched\n"
        ".popsection\n");
// clang-format on

static bool decode(const uint8_t *code, const uint8_t *end, ZydisDecodedInstruction *instruction) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeInstruction(&decoder, NULL, code, (size_t)(end - code), instruction));
}

/* Writes the displacement from `next`, the end of its instruction, to `target`. */
static bool put_displacement(uint8_t *field, const uint8_t *next, const uint8_t *target) {
    intptr_t distance = (intptr_t)target - (intptr_t)next;
    int32_t narrow = (int32_t)distance;
    memcpy(field, &narrow, sizeof narrow);
    return narrow == distance;
}

static bool put_jump(uint8_t *bytes, const uint8_t *address, const uint8_t *target) {
    bytes[0] = JUMP_OPCODE;
    return put_displacement(bytes + 1, address + JUMP_SIZE, target);
}

static void put_far_jump(uint8_t *thunk, void *target) {
    static const uint8_t jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(thunk, jump_through_next_word, sizeof jump_through_next_word);
    memcpy(thunk + sizeof jump_through_next_word, &target, sizeof target);
}

static void put_watch_jump(uint8_t *thunk, const struct watch *watch) {
    static const uint8_t load_r11[] = {0x49, 0xbb};
    thunk = mempcpy(thunk, load_r11, sizeof load_r11);
    put_far_jump(mempcpy(thunk, &watch, sizeof(void *)), call_watched);
}

/* Returns its start. It ends where the moved instructions begin. */
static uint8_t *put_call(uint8_t *thunk, struct arch_target target) {
    static const uint8_t call_through_first_word[] = {0xff, 0x15, 0xe0, 0xff, 0xff, 0xff};
    _Static_assert(ORIGINAL_OFFSET == 0x100 - 0xe0, "that is the call's displacement");
    memcpy(thunk, &target.code, sizeof target.code);
    memcpy(thunk + ORIGINAL_OFFSET - ARCH_CONTEXT_OFFSET, &target.context, sizeof target.context);
    return memcpy(thunk + ORIGINAL_OFFSET - sizeof call_through_first_word, call_through_first_word,
                  sizeof call_through_first_word);
}

/* The callee returns into the function itself, since a thunk has no unwind table. */
static uint8_t *move_call(uint8_t *to, const uint8_t *next, const uint8_t *target) {
    static const uint8_t push_word_after_jump[] = {0xff, 0x35, JUMP_SIZE, 0, 0, 0};
    to = mempcpy(to, push_word_after_jump, sizeof push_word_after_jump);
    return put_jump(to, to, target) ? mempcpy(to + JUMP_SIZE, &next, sizeof next) : NULL;
}

/* Returns the end of the copy, or NULL if the instruction cannot move. */
static uint8_t *move_instruction(uint8_t *to, const uint8_t *from,
                                 const ZydisDecodedInstruction *instruction) {
    const uint8_t *next = from + instruction->length;
    if (instruction->meta.category == ZYDIS_CATEGORY_CALL)
        return instruction->raw.imm[0].is_relative
                   ? move_call(to, next, next + instruction->raw.imm[0].value.s)
                   : NULL;
    if (instruction->raw.imm[0].is_relative) {
        const uint8_t *target = next + instruction->raw.imm[0].value.s;
        if (instruction->mnemonic == ZYDIS_MNEMONIC_JMP)
            return put_jump(to, to, target) ? to + JUMP_SIZE : NULL;
        /* Short and near conditional jumps keep their condition in the opcode's low bits. */
        unsigned family = instruction->opcode & 0xf0U;
        if (family != 0x70 && family != 0x80)
            return NULL;
        to[0] = 0x0f;
        to[1] = 0x80 | (instruction->opcode & 0x0f);
        return put_displacement(to + 2, to + 6, target) ? to + 6 : NULL;
    }
    memcpy(to, from, instruction->length);
    uint8_t *end = to + instruction->length;
    if (instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE &&
        !put_displacement(to + instruction->raw.disp.offset, end,
                          next + instruction->raw.disp.value))
        return NULL;
    return end;
}

/* Decoding is slow, so this finds the last bytes that could be such a branch's displacement. */
static const uint8_t *last_suspect(const uint8_t *entry, size_t size, size_t moved_size) {
    size_t short_reach = moved_size + SHORT_REACH;
    for (size_t next = size; next > short_reach; next--) {
        int32_t displacement;
        memcpy(&displacement, entry + next - sizeof displacement, sizeof displacement);
        size_t target = next + (size_t)displacement;
        if (target < moved_size && (target || entry[next - JUMP_SIZE] != CALL_OPCODE))
            return entry + next;
    }
    return entry + (size < short_reach ? size : short_reach);
}

static bool branches_into(const uint8_t *entry, const uint8_t *end, const uint8_t *moved_end) {
    const uint8_t *last = last_suspect(entry, (size_t)(end - entry), (size_t)(moved_end - entry));
    ZydisDecodedInstruction instruction;
    for (const uint8_t *at = entry; at < last; at += instruction.length) {
        if (!decode(at, end, &instruction))
            return true;
        const uint8_t *target = at + instruction.length + instruction.raw.imm[0].value.s;
        bool recurses = instruction.meta.category == ZYDIS_CATEGORY_CALL && target == entry;
        if (instruction.raw.imm[0].is_relative && target >= entry && target < moved_end &&
            !recurses)
            return true;
    }
    return false;
}

size_t arch_callees(struct function_extent function, void **callees, size_t capacity) {
    uint8_t *entry = function.entry;
    uint8_t *end = entry + function.size;
    ZydisDecodedInstruction instruction;
    size_t count = 0;
    for (uint8_t *at = entry; at < end && count < capacity && decode(at, end, &instruction);
         at += instruction.length) {
        uint8_t *target = at + instruction.length + instruction.raw.imm[0].value.s;
        if (instruction.raw.imm[0].is_relative && (target < entry || target >= end) &&
            (instruction.mnemonic == ZYDIS_MNEMONIC_CALL ||
             instruction.mnemonic == ZYDIS_MNEMONIC_JMP))
            callees[count++] = target;
    }
    return count;
}

/* A branch into the middle of these would unbalance the stack, so none need be looked for. */
static bool builds_frame(const uint8_t *code, const ZydisDecodedInstruction *instruction) {
    static const uint8_t set_frame_pointer[] = {0x48, 0x89, 0xe5};
    bool lowers_stack = instruction->mnemonic == ZYDIS_MNEMONIC_SUB && code[0] == 0x48 &&
                        (code[1] == 0x81 || code[1] == 0x83) && code[2] == 0xec;
    return instruction->mnemonic == ZYDIS_MNEMONIC_PUSH || lowers_stack ||
           (instruction->length == sizeof set_frame_pointer &&
            memcmp(code, set_frame_pointer, sizeof set_frame_pointer) == 0);
}

const char *arch_prepare(struct function_extent function, struct arch_target target, uint8_t *thunk,
                         struct arch_patch *patch) {
    if (function.size < JUMP_SIZE)
        return "a function is too short to redirect";
    const uint8_t *entry = function.entry;
    const uint8_t *end = entry + function.size;
    const uint8_t *from = entry;
    uint8_t *to = thunk + ORIGINAL_OFFSET;
    bool is_prologue = true;
    while (from < entry + JUMP_SIZE) {
        ZydisDecodedInstruction instruction;
        /* A debugger will put its own copy of that byte back. */
        if (!decode(from, end, &instruction) || instruction.mnemonic == ZYDIS_MNEMONIC_INT3)
            return "a function's first instructions cannot be decoded";
        to = move_instruction(to, from, &instruction);
        if (!to)
            return "a function's first instructions cannot be moved";
        bool leaves = instruction.meta.category == ZYDIS_CATEGORY_RET ||
                      instruction.meta.category == ZYDIS_CATEGORY_UNCOND_BR;
        /* One that starts with a jump may have been redirected, and cannot be decoded further. */
        is_prologue &= builds_frame(from, &instruction) || (from == entry && leaves);
        from += instruction.length;
        if (leaves && from < entry + JUMP_SIZE)
            return "a function branches into its first instructions";
    }
    if (!is_prologue && branches_into(entry, end, from))
        return "a function branches into its first instructions";

    const uint8_t *start = target.way == ARCH_CALL ? put_call(thunk, target) : thunk;
    if (target.way == ARCH_REPLACE)
        put_far_jump(thunk, target.code);
    else if (target.way == ARCH_WATCH)
        put_watch_jump(thunk, target.context);
    *patch = (struct arch_patch){.size = JUMP_SIZE, .original = thunk + ORIGINAL_OFFSET};
    if (!put_jump(to, to, from) || !put_jump(patch->bytes, entry, start))
        return "there is no free memory near the library";
    return NULL;
}
