#include "companion/counting/calls.h"

#include <string.h>

#define DEEPEST_CALL 32
#define LONGEST_WAY_OUT 16

static bool is_intrinsic(ref instruction, const char *prefix) {
    size_t size = 0;
    const char *name = llvm_c.IsAIntrinsicInst(instruction)
                           ? llvm_c.GetValueName2(llvm_c.GetCalledValue(instruction), &size)
                           : "";
    return size >= strlen(prefix) && memcmp(name, prefix, strlen(prefix)) == 0;
}

bool calls_is_marker(ref instruction) {
    return llvm_c.IsADbgInfoIntrinsic(instruction) || is_intrinsic(instruction, "llvm.lifetime.");
}

bool calls_hides_flow(ref instruction) {
    return llvm_c.IsAInvokeInst(instruction) || llvm_c.IsACallBrInst(instruction) ||
           is_intrinsic(instruction, "llvm.coro.") || is_intrinsic(instruction, "llvm.eh.sjlj.");
}

static bool is_real_call(ref instruction) {
    return llvm_c.IsACallInst(instruction) && !llvm_c.IsAIntrinsicInst(instruction);
}

/* Any call may exit, throw, jump or return twice, unless it leads to straight code that no other
 * definition can replace. Most calls in templates do. */
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_CALL deep
static bool returns_once(struct known *known, ref call, unsigned depth) {
    ref callee = llvm_c.IsAFunction(llvm_c.GetCalledValue(call));
    ref block = callee ? llvm_c.GetFirstBasicBlock(callee) : NULL;
    int linkage = block ? llvm_c.GetLinkage(callee) : -1;
    if ((linkage != LLVM_INTERNAL_LINKAGE && linkage != LLVM_LINK_ONCE_ODR_LINKAGE) ||
        !llvm_c.IsAReturnInst(llvm_c.GetBasicBlockTerminator(block)) || depth == DEEPEST_CALL)
        return false;
    const uint32_t *answer = known_find(known, callee);
    if (answer)
        return *answer;
    bool returns = true;
    for (ref at = llvm_c.GetFirstInstruction(block); at && returns;
         at = llvm_c.GetNextInstruction(at))
        returns = is_real_call(at) ? returns_once(known, at, depth + 1) : !calls_hides_flow(at);
    known_add(known, callee, returns);
    return returns;
}

bool calls_ends_straight_run(struct known *known, ref instruction) {
    return is_real_call(instruction) && !returns_once(known, instruction, 0);
}

/* The values and the local variables that hold a call's result, or something made from it. */
struct result {
    ref holders[LONGEST_WAY_OUT];
    size_t count;
    bool is_recursive;
};

static bool holds(const struct result *result, ref value) {
    for (size_t i = 0; i < result->count; i++) {
        if (result->holders[i] == value)
            return true;
    }
    return false;
}

/* NULL unless the address is in a local variable. */
static ref variable_at(ref address) {
    while (llvm_c.IsAGetElementPtrInst(address) || llvm_c.IsACastInst(address))
        address = llvm_c.GetOperand(address, 0);
    return llvm_c.IsAAllocaInst(address);
}

/* Before optimisation, a result passes through local variables on its way out. A recursion also
 * becomes a loop if it only adds to or multiplies the result. Fails for anything else. */
static bool pass_on(struct result *result, ref instruction) {
    ref holder = NULL;
    if (llvm_c.IsAStoreInst(instruction) || llvm_c.IsALoadInst(instruction)) {
        bool is_store = llvm_c.IsAStoreInst(instruction);
        ref variable = variable_at(llvm_c.GetOperand(instruction, is_store));
        if (!variable || llvm_c.GetVolatile(instruction))
            return false;
        if (holds(result, is_store ? llvm_c.GetOperand(instruction, 0) : variable))
            holder = is_store ? variable : instruction;
    } else if (llvm_c.IsAPHINode(instruction) || llvm_c.IsACastInst(instruction) ||
               llvm_c.IsAGetElementPtrInst(instruction) ||
               llvm_c.IsAExtractValueInst(instruction) || llvm_c.IsAInsertValueInst(instruction) ||
               (result->is_recursive && llvm_c.IsABinaryOperator(instruction))) {
        for (int i = 0; !holder && i < llvm_c.GetNumOperands(instruction); i++)
            holder =
                holds(result, llvm_c.GetOperand(instruction, (unsigned)i)) ? instruction : NULL;
    } else {
        return calls_is_marker(instruction);
    }
    if (holder && result->count < LONGEST_WAY_OUT)
        result->holders[result->count++] = holder;
    return true;
}

static void silence_if_tail(ref function, ref call, struct known *silent) {
    struct result result = {{call}, 1, llvm_c.GetCalledValue(call) == function};
    ref blocks[LONGEST_WAY_OUT];
    size_t count = 0;
    ref at = llvm_c.GetNextInstruction(call);
    while (!llvm_c.IsAReturnInst(at)) {
        if (pass_on(&result, at))
            at = llvm_c.GetNextInstruction(at);
        else if (llvm_c.IsATerminatorInst(at) && llvm_c.GetNumSuccessors(at) == 1 &&
                 !calls_hides_flow(at) && count < LONGEST_WAY_OUT)
            at = llvm_c.GetFirstInstruction(blocks[count++] = llvm_c.GetSuccessor(at, 0));
        else
            return;
    }
    if (llvm_c.GetNumOperands(at) && !holds(&result, llvm_c.GetOperand(at, 0)))
        return;
    known_add(silent, call, 0);
    while (count)
        known_add(silent, blocks[--count], 0);
}

void calls_find_tails(struct known *known, ref function, bool is_optimised, struct known *silent) {
    for (ref block = llvm_c.GetFirstBasicBlock(function); block;
         block = llvm_c.GetNextBasicBlock(block)) {
        for (ref at = llvm_c.GetFirstInstruction(block); at; at = llvm_c.GetNextInstruction(at)) {
            /* A coroutine that resumes another does so with a tail call, and then comes here. */
            if (is_intrinsic(at, "llvm.coro.end"))
                known_add(silent, block, 0);
            else if (is_real_call(at) && llvm_c.IsTailCall(at))
                known_add(silent, at, 0);
            else if (is_optimised && calls_ends_straight_run(known, at))
                silence_if_tail(function, at, silent);
        }
    }
}
