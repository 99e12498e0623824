/* An entry becomes a five-byte jump to its thunk, which jumps on to the replacement. The
 * instructions that the jump overwrote move to the thunk, and end with a jump back. */
#include "companion/arch.h"

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <string.h>

#define JUMP_OPCODE 0xe9
#define JUMP_SIZE 5
#define ORIGINAL_OFFSET 16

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

/* Returns the end of the copy, or NULL if the instruction cannot move. */
static uint8_t *move_instruction(uint8_t *to, const uint8_t *from,
                                 const ZydisDecodedInstruction *instruction) {
    const uint8_t *next = from + instruction->length;
    /* The callee's return address would lie in code that has no unwind table. */
    if (instruction->meta.category == ZYDIS_CATEGORY_CALL)
        return NULL;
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

static bool branches_into(const uint8_t *entry, const uint8_t *end, const uint8_t *moved_end) {
    ZydisDecodedInstruction instruction;
    for (const uint8_t *at = entry; at < end; at += instruction.length) {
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

const char *arch_prepare(const uint8_t *entry, size_t function_size, void *replacement,
                         uint8_t *thunk, struct arch_patch *patch) {
    if (function_size < JUMP_SIZE)
        return "a function is too short to redirect";
    const uint8_t *end = entry + function_size;
    const uint8_t *from = entry;
    uint8_t *to = thunk + ORIGINAL_OFFSET;
    while (from < entry + JUMP_SIZE) {
        ZydisDecodedInstruction instruction;
        /* A debugger will put its own copy of that byte back. */
        if (!decode(from, end, &instruction) || instruction.mnemonic == ZYDIS_MNEMONIC_INT3)
            return "a function's first instructions cannot be decoded";
        to = move_instruction(to, from, &instruction);
        if (!to)
            return "a function's first instructions cannot be moved";
        from += instruction.length;
    }
    if (branches_into(entry, end, from))
        return "a function branches into its first instructions";

    put_far_jump(thunk, replacement);
    *patch = (struct arch_patch){.size = JUMP_SIZE, .original = thunk + ORIGINAL_OFFSET};
    if (!put_jump(to, to, from) || !put_jump(patch->bytes, entry, thunk))
        return "there is no free memory near the library";
    return NULL;
}
