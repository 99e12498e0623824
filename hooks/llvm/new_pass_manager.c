#include "hooks/llvm/new_pass_manager.h"

#include "hooks/llvm/back_end.h"
#include "hooks/llvm/forced_calls.h"
#include "hooks/llvm/ir.h"
#include "hooks/llvm/pass_callbacks.h"
#include "preload/settings.h"
#include "preload/thread.h"

/* The context is the LLVM, or NULL if its IR units cannot be named. */
static void begin(void *const *context, struct text name, const void *any, enum category category) {
    struct thread *thread = thread_current();
    if (thread && scope_begin(thread, name, category) && *context)
        llvm_ir_describe(thread, *context, any);
}

COLD static void before_first_pass(const struct llvm *llvm, const void *any) {
    struct thread *thread = thread_current();
    void *module = thread && llvm ? llvm_ir_module_in(llvm, any) : NULL;
    if (module && __atomic_exchange_n(&llvm_forced_calls_are_due, false, __ATOMIC_RELAXED))
        llvm_forced_calls_record(thread, llvm, module);
}

static void before_pass(void *const *context, struct text name, const void *any) {
    if (__atomic_load_n(&llvm_forced_calls_are_due, __ATOMIC_RELAXED))
        before_first_pass(*context, any);
    begin(context, name, any, CATEGORY_PASS);
}

static void before_analysis(void *const *context, struct text name, const void *any) {
    begin(context, name, any, CATEGORY_ANALYSIS);
}

/* A skipped pass comes through neither this nor before_pass. */
static void after(void *const *context, struct text name, const void *any) {
    (void)context;
    (void)any;
    struct thread *thread = thread_current();
    if (!thread)
        return;
    const struct node *node = thread->innermost->node;
    if (node && !thread->innermost->doubled &&
        names_recall(thread, node->parent, name.data) == node) {
        scope_end(thread);
        return;
    }
    uint32_t depth = thread->depth;
    while (depth > 0 && !text_equal(thread->scopes[depth - 1].node->name, name))
        depth--;
    if (depth == 0)
        scope_count_mismatch(thread);
    else if (thread->scopes[depth - 1].doubled)
        thread->scopes[depth - 1].doubled = false; /* LLVM's own end is still to come. */
    else
        scope_end_at(thread, depth - 1);
}

static void before_measured_pass(void *const *context, struct text name, const void *any) {
    before_pass(context, name, any);
    struct thread *thread = thread_current();
    if (thread && thread->depth)
        llvm_ir_measure(thread, *context, any, NULL);
}

static void after_measured_pass(void *const *context, struct text name, const void *any) {
    struct thread *thread = thread_current();
    if (thread && thread->depth && text_equal(thread->innermost->node->name, name))
        llvm_ir_measure(thread, *context, any, thread->innermost->node);
    after(context, name, any);
}

static void after_measured_invalidation(void *const *context, struct text name, const void *any) {
    (void)any;
    after_measured_pass(context, name, NULL);
}

/* LLVM's handler needs no layout of ours, but builds the name of each IR unit. It registers only if
 * it sees a profiler, and has done so already if the host runs one. */
static void use_handler(struct thread *thread, const struct llvm *llvm, void *instrumentation,
                        const char *why) {
    static char handler; /* It has no state. */
    if (!llvm->entries[LLVM_REGISTER_HANDLER] || llvm != llvm_redirected) {
        unit_note("the optimiser's passes are missing: %s", why);
        return;
    }
    time_trace_expect_passes();
    bool has_profiler = LLVM_CALL(llvm, LLVM_TRACE_INSTANCE, void *(void));
    back_end_enter(thread);
    if (!has_profiler)
        LLVM_CALL(llvm, LLVM_REGISTER_HANDLER, void(void *, void *), &handler, instrumentation);
    back_end_leave(thread);
    unit_attached("optimiser", "LLVM's own handler");
}

static void register_callbacks(struct llvm *llvm, enum llvm_symbol symbol, void *self,
                               void *instrumentation, void *analyses) {
    static const struct pass_callbacks plain = {before_pass, before_analysis, after, after, after};
    static const struct pass_callbacks measuring = {before_measured_pass, before_analysis,
                                                    after_measured_pass,
                                                    after_measured_invalidation, after};
    if (!llvm)
        return;
    /* Seeing our profiler, LLVM would add its handler. */
    struct thread *thread = back_end_thread(llvm);
    if (thread)
        thread->paused = true;
    LLVM_CALL(llvm, symbol, void(void *, void *, void *), self, instrumentation, analyses);
    if (!thread)
        return;
    thread->paused = false;

    bool can_describe = llvm_ir_can_describe(llvm);
    bool measures = can_describe && settings()->ir_sizes;
    const char *problem =
        !can_describe && llvm->entries[LLVM_REGISTER_HANDLER] && llvm == llvm_redirected
            ? "this LLVM hides its IR types"
            : pass_callbacks_add(instrumentation, llvm, measures ? &measuring : &plain,
                                 can_describe ? llvm : NULL);
    if (problem)
        use_handler(thread, llvm, instrumentation, problem);
    else if (!can_describe)
        unit_note("the optimiser's passes lack their functions: this LLVM hides its IR types");
    if (settings()->ir_sizes && (problem || !measures))
        unit_note("there are no IR sizes: %s", problem ? problem : "this LLVM hides its IR types");
    if (!problem)
        unit_attached("optimiser", "callbacks");
}

#define HOOK(symbol)                                                                              \
    static void interposed_##symbol(void *self, void *instrumentation, void *analyses) {          \
        register_callbacks(llvm_for(CALLER, LLVM_##symbol), LLVM_##symbol, self, instrumentation, \
                           analyses);                                                             \
    }                                                                                             \
    LLVM_INTERPOSE(symbol, interposed_##symbol);                                                  \
    static void redirected_##symbol(void *self, void *instrumentation, void *analyses) {          \
        register_callbacks(llvm_redirected, LLVM_##symbol, self, instrumentation, analyses);      \
    }

HOOK(REGISTER_WITH_FUNCTION)
HOOK(REGISTER_WITH_MODULE)

const struct llvm_hook new_pass_manager_hooks[] = {
    {LLVM_REGISTER_WITH_FUNCTION, redirected_REGISTER_WITH_FUNCTION},
    {LLVM_REGISTER_WITH_MODULE, redirected_REGISTER_WITH_MODULE},
    {0},
};
