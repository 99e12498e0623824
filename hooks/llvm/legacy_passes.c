#include "hooks/llvm/legacy_passes.h"

/* The name may be in a closure that holds the pass's address, and nothing else. */
static const void *pass_in(struct cxx_closure closure) {
    const void *captured = *(void **)closure.captures;
    return cxx_is_local(closure, captured) ? NULL : captured;
}

COLD static struct node *name_pass(struct thread *thread, const struct llvm *llvm,
                                   struct cxx_closure closure) {
    struct cxx_trace_metadata rendered;
    cxx_render(closure, &rendered);
    struct node *node =
        names_node(thread, thread->innermost->node, cxx_text(&rendered.detail), CATEGORY_PASS);
    cxx_release(&rendered, llvm->operator_delete);
    /* Only `run` tells when the passes may be destroyed. */
    if (node && thread->in_code_generator && pass_in(closure))
        names_remember(thread, pass_in(closure), node);
    return node;
}

struct scope *legacy_begin_pass(struct thread *thread, const struct llvm *llvm, struct text name,
                                struct cxx_closure closure) {
    if (!closure.call) {
        struct scope *scope = scope_begin(thread, name, CATEGORY_PASS);
        if (scope)
            scope_set_detail(thread, scope->function);
        return scope;
    }
    struct node *node = legacy_recall_pass(thread, closure);
    node = node ? node : name_pass(thread, llvm, closure);
    return node ? legacy_begin_known_pass(thread, node) : NULL;
}
