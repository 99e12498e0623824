/* Turns the closures that clang passes to its profiler into details, when that is safe. These run
 * host code on the calling thread. */
#ifndef CCPROF_DETAILS_H
#define CCPROF_DETAILS_H

#include "hooks/llvm/cxx.h"
#include "hooks/llvm/llvm.h"
#include "preload/scope.h"

enum detail_timing {
    DETAIL_AT_ONCE,
    /* What the closure refers to outlives the scope, unchanged. */
    DETAIL_LATE = 1,
    /* With DETAIL_LATE: but for one local variable, which is copied as the scope begins. */
    DETAIL_COPY_LOCAL = 2,
    /* With DETAIL_LATE: compiles hang in such scopes, so the outermost is rendered at once. */
    DETAIL_EARLY = 4,
    /* Rendering can raise a diagnostic even in a compile that loads no AST file. */
    DETAIL_CAN_DIAGNOSE = 8,
    /* It is a name, and no location. */
    DETAIL_NAME = 16,
    /* With DETAIL_LATE: it is DETAIL_EARLY if evaluation has no small limit. */
    DETAIL_EVALUATION = 32,
};

/* Prepares for a compile by the clang whose symbols are in `clang_scope`. */
void details_start(const struct llvm *llvm, const struct function_extent *guard_functions);

/* Renders no more closures in this compile, and notes the reason. */
void details_stop(const char *reason);

/* Renders no more locations in this compile, and notes it. Clang reports a missing source only to
 * the first who asks for a location in it, so we must not be the first. */
void details_avoid_locations(void);
bool details_want_locations(void);

/* Clang gives up on a constant after a second or so, unless it is told to go on. */
void details_expect_long_evaluations(void);

/* Whether it is safe to ask clang for names and locations. */
bool details_are_complete(void);

/* Runs a closure of our own under the same guards. Returns the number of the string that it made,
 * or 0. */
uint32_t details_ask(struct thread *thread, struct cxx_closure question);

/* Tells of a precompiled header or module, whose sources may be gone. */
void details_before_loading_ast(void);

/* Gives the innermost scope the closure's detail, now or when it turns out to be kept. */
void details_attach(struct thread *thread, struct cxx_closure closure, unsigned timing);

#endif
