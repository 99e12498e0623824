#include "hooks/llvm/legacy_pass_manager.h"

#include "hooks/llvm/back_end.h"
#include "hooks/llvm/ir.h"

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

static bool run(const struct llvm *llvm, void *manager, void *module) {
    struct thread *thread = back_end_thread(llvm);

    bool was_inside = thread && thread->in_code_generator;
    bool has_own_scope = thread && !was_inside && back_end_begin_generating(thread, llvm, module);
    uint64_t work_before = 0;
    if (thread) {
        llvm_ir_record_sizes(thread, llvm, module);
        work_before = scope_work(thread);
        thread->in_code_generator = true;
    }
    bool changed = LLVM_CALL(llvm, LLVM_LEGACY_RUN, bool(void *, void *), manager, module);
    /* Even an empty module opens a scope. */
    thread = thread_current();
    if (thread && llvm == llvm_redirected && scope_work(thread) == work_before &&
        !back_end_lacks_passes())
        unit_note("the code generator's passes are missing: this LLVM has inlined its profiler");
    if (thread) {
        thread->in_code_generator = was_inside;
        names_forget(thread);
    }
    if (has_own_scope)
        back_end_end_generating();
    return changed;
}

static bool interposed_legacy_run(void *manager, void *module) {
    const struct llvm *llvm = llvm_for(CALLER, LLVM_LEGACY_RUN);
    return llvm && run(llvm, manager, module);
}
LLVM_INTERPOSE(LEGACY_RUN, interposed_legacy_run);

static bool redirected_run(void *manager, void *module) {
    return run(llvm_redirected, manager, module);
}

const struct llvm_hook legacy_hooks[] = {{LLVM_LEGACY_RUN, redirected_run}, {0}};
