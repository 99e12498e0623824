/* The scopes of the legacy pass manager's passes, which reach us through the time-trace API, from
 * inside LLVM. */
#ifndef CCPROF_LEGACY_PASSES_H
#define CCPROF_LEGACY_PASSES_H

#include "hooks/llvm/cxx.h"
#include "hooks/llvm/llvm.h"
#include "preload/scope.h"

/* NULL unless the closure's pass has run here lately. */
static inline struct node *legacy_recall_pass(struct thread *thread, struct cxx_closure closure) {
    return names_recall(thread, thread->innermost->node, *(void **)closure.captures);
}

HOT struct scope *legacy_begin_known_pass(struct thread *thread, struct node *node) {
    struct scope *scope = scope_begin_node(thread, node);
    if (scope)
        scope_set_detail(thread, scope->function);
    return scope;
}

/* Begins a scope named after the pass, whose name LLVM gives as a closure, or else as text. */
struct scope *legacy_begin_pass(struct thread *thread, const struct llvm *llvm, struct text name,
                                struct cxx_closure closure);

#endif
