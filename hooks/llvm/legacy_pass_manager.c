#include "hooks/llvm/legacy_pass_manager.h"

#include "hooks/llvm/back_end.h"
#include "hooks/llvm/ir.h"
#include "preload/thread.h"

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
