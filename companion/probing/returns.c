#include "companion/probing/returns.h"

#include "companion/arch.h"

#include <unwind.h>

#define STUB_SIZE 8
#define STUB_PAGES 128
#define STUBS_IN_PAGE 512
#define STUB_COUNT (STUB_PAGES * STUBS_IN_PAGE)
/* Each page opens with a mark and the distance to `real_returns`, which the unwind rule reads. */
#define HEADER_STUBS 2
#define LONGEST_SEARCH 256
#define TEXT_OF(number) #number
#define NUMBER(macro) TEXT_OF(macro)

__attribute__((used)) static uintptr_t real_returns[STUB_COUNT];
extern const char return_stubs[] __attribute__((visibility("hidden")));

static size_t stub_at(uintptr_t address) {
    return (address - (uintptr_t)return_stubs) / STUB_SIZE;
}

bool returns_is_diverted(const uintptr_t *slot) {
    return stub_at(*slot) < STUB_COUNT;
}

bool returns_divert(uintptr_t *slot) {
    size_t stub = *slot * 0x9e3779b97f4a7c15U >> 32;
    for (size_t step = 0; step < LONGEST_SEARCH; step++) {
        stub = (stub + 1) % STUB_COUNT;
        uintptr_t held = __atomic_load_n(&real_returns[stub], __ATOMIC_RELAXED);
        if (!held && stub % STUBS_IN_PAGE >= HEADER_STUBS &&
            __atomic_compare_exchange_n(&real_returns[stub], &held, *slot, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            held = *slot;
        if (held == *slot) {
            *slot = (uintptr_t)return_stubs + stub * STUB_SIZE;
            return true;
        }
    }
    return false;
}

__attribute__((used)) static void leave_by_return(void *unused, uintptr_t *slot) {
    (void)unused;
    *slot = real_returns[stub_at(*slot)];
    returns_on_leave(slot);
}

/* An unwinder knows a frame by its stack pointer, which a stub shares with its caller. So the stub
 * steps out in the search for a handler, and the unwinding itself never meets it. */
__attribute__((used)) static _Unwind_Reason_Code
leave_by_exception(int version, _Unwind_Action actions, uint64_t kind,
                   struct _Unwind_Exception *exception, struct _Unwind_Context *context) {
    (void)version;
    (void)actions;
    (void)kind;
    (void)exception;
    uintptr_t *slot = (uintptr_t *)_Unwind_GetCFA(context) - 1; // NOLINT(performance-no-int-to-ptr)
    if (returns_is_diverted(slot))
        leave_by_return(NULL, slot);
    return _URC_CONTINUE_UNWIND;
}

#ifdef __x86_64__
void enter_probed(void) __attribute__((visibility("hidden")));
void *const returns_entry = enter_probed;

/* A compiler that sees a callee may keep values in any register that it leaves alone, and need not
 * align the stack for it. `above` is how far above this code's own return address the slot is. */
// clang-format off
__asm__(".macro each_register integer_move, vector_move\n"
        "    .set offset, 0\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "        \\vector_move %xmm\\number\n"
        "        .set offset, offset + 16\n"
        "    .endr\n"
        "    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\n"
        "        \\integer_move %\\register\n"
        "        .set offset, offset + 8\n"
        "    .endr\n"
        ".endm\n"
        ".macro save_integer name\n mov \\name, offset(%rsp)\n .endm\n"
        ".macro load_integer name\n mov offset(%rsp), \\name\n .endm\n"
        ".macro save_vector name\n movaps \\name, offset(%rsp)\n .endm\n"
        ".macro load_vector name\n movaps offset(%rsp), \\name\n .endm\n"
        ".macro keeping_registers name, handler, above\n"
        ".type \\name, @function\n"
        "\\name:\n"
        "    .cfi_startproc\n"
        "    .cfi_def_cfa_offset 8 + \\above\n"
        "    endbr64\n"
        "    push %rbp\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    .cfi_rel_offset %rbp, 0\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    sub $328, %rsp\n"
        "    and $-16, %rsp\n"
        "    each_register save_integer, save_vector\n"
        "    mov 8(%rbp), %rdi\n"
        "    .if \\above\n"
        "        mov -" NUMBER(ARCH_CONTEXT_OFFSET) "(%rdi), %rdi\n"
        "    .endif\n"
        "    lea 8 + \\above(%rbp), %rsi\n"
        "    call \\handler\n"
        "    each_register load_integer, load_vector\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8 + \\above\n"
        "    .cfi_restore %rbp\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size \\name, . - \\name\n"
        ".endm\n"
        ".pushsection .text\n"
        "keeping_registers enter_probed, returns_on_enter, 8\n"
        "keeping_registers leave_probed, leave_by_return, 0\n"
        ".balign 4096\n"
        "return_stubs:\n"
        "    .cfi_startproc\n"
        "    .cfi_personality 0x1b, leave_by_exception\n"
        "    .cfi_def_cfa_offset 0\n"
        /* The return address is in the slot, at rsp - 8, */
        "    .cfi_escape 0x10, 16, 38, 0x77, 0x78\n"
        /* unless the address that was there lies on a page with the mark. */
        "    .cfi_escape 0x80, 0, 0x0b, 0x00, 0xf0, 0x1a, 0x06\n"
        "    .cfi_escape 0x0e, 'c', 'c', 'p', 'r', 's', 't', 'u', 'b', 0x2e, 0x28, 16, 0\n"
        /* It is then at (address & -8) + the page's distance. */
        "    .cfi_escape 0x13, 0x80, 0, 0x09, 0xf8, 0x1a\n"
        "    .cfi_escape 0x12, 0x0b, 0x00, 0xf0, 0x1a, 0x23, 8, 0x06, 0x22, 0x96\n"
        "    .rept " NUMBER(STUB_PAGES) "\n"
        "        .ascii \"ccprstub\"\n"
        "        .quad real_returns - return_stubs\n"
        "        .rept " NUMBER(STUBS_IN_PAGE) " - " NUMBER(HEADER_STUBS) "\n"
        "            call leave_probed\n"
        "            .byte 0xcc, 0xcc, 0xcc\n"
        "        .endr\n"
        "    .endr\n"
        "    .cfi_endproc\n"
        ".popsection\n");
// clang-format on
#else
void *const returns_entry = NULL;
__asm__(".pushsection .text\nreturn_stubs:\n.popsection\n");
#endif
