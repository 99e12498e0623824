#include "hooks/llvm/forced_calls.h"

#include "hooks/llvm/ir.h"
#include "preload/list.h"

#include <stdlib.h>

#define ATTRIBUTE "alwaysinline"
#define OF_FUNCTION (~0U) /* LLVMAttributeFunctionIndex */

typedef LIST_OF(void *) function_list;

bool llvm_forced_calls_are_due;

static void *follow(const struct llvm *llvm, enum llvm_symbol step, void *from) {
    return LLVM_CALL(llvm, step, void *(void *), from);
}

static void find_callers(struct thread *thread, const struct llvm *llvm, void *callee,
                         function_list *callers) {
    callers->count = 0;
    for (void *use = follow(llvm, LLVM_FIRST_USE, callee); use;
         use = follow(llvm, LLVM_NEXT_USE, use)) {
        void *user = follow(llvm, LLVM_USER, use);
        bool is_call = follow(llvm, LLVM_AS_CALL, user) || follow(llvm, LLVM_AS_INVOKE, user);
        void *block = is_call && follow(llvm, LLVM_CALLED_VALUE, user) == callee
                          ? follow(llvm, LLVM_INSTRUCTION_PARENT, user)
                          : NULL;
        void *caller = block ? follow(llvm, LLVM_BLOCK_PARENT, block) : NULL;
        if (caller)
            LIST_PUSH(thread, callers, caller);
    }
}

static int by_address(const void *left, const void *right) {
    uintptr_t a = (uintptr_t) * (void *const *)left;
    uintptr_t b = (uintptr_t) * (void *const *)right;
    return (a > b) - (a < b);
}

static void record_calls(struct thread *thread, const struct llvm *llvm, void *callee,
                         const function_list *callers) {
    qsort(callers->items, callers->count, sizeof *callers->items, by_address);
    struct weighted_link_record record = {.to = llvm_ir_note_first_size(thread, llvm, callee)};
    for (size_t i = 0; i < callers->count; i++) {
        record.weight++;
        if (i + 1 < callers->count && callers->items[i + 1] == callers->items[i])
            continue;
        record.from = llvm_ir_note_first_size(thread, llvm, callers->items[i]);
        thread_append(thread, RECORD_FORCED_CALLS, &record, sizeof record, TEXT(""), 0);
        record.weight = 0;
    }
}

void llvm_forced_calls_record(struct thread *thread, const struct llvm *llvm, void *module) {
    static const enum llvm_symbol needed[] = {LLVM_FIRST_FUNCTION,
                                              LLVM_NEXT_FUNCTION,
                                              LLVM_FIRST_USE,
                                              LLVM_NEXT_USE,
                                              LLVM_USER,
                                              LLVM_AS_CALL,
                                              LLVM_AS_INVOKE,
                                              LLVM_CALLED_VALUE,
                                              LLVM_INSTRUCTION_PARENT,
                                              LLVM_BLOCK_PARENT,
                                              LLVM_FIRST_BLOCK,
                                              LLVM_ATTRIBUTE_KIND,
                                              LLVM_ATTRIBUTE_AT,
                                              LLVM_INSTRUCTION_COUNT};
    if (!llvm_has_all(llvm, needed, COUNT_OF(needed)))
        return;
    KEEP_ERRNO;
    unsigned kind = LLVM_CALL(llvm, LLVM_ATTRIBUTE_KIND, unsigned(const char *, size_t), ATTRIBUTE,
                              strlen(ATTRIBUTE));
    function_list callers = {0};
    for (void *at = follow(llvm, LLVM_FIRST_FUNCTION, module); at && kind;
         at = follow(llvm, LLVM_NEXT_FUNCTION, at)) {
        if (!LLVM_CALL(llvm, LLVM_ATTRIBUTE_AT, void *(void *, unsigned, unsigned), at, OF_FUNCTION,
                       kind) ||
            !follow(llvm, LLVM_FIRST_BLOCK, at))
            continue;
        find_callers(thread, llvm, at, &callers);
        if (callers.count)
            record_calls(thread, llvm, at, &callers);
    }
    free(callers.items);
}
