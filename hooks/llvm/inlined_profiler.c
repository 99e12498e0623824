#include "hooks/llvm/inlined_profiler.h"

#include "hooks/llvm/legacy_passes.h"
#include "hooks/llvm/scope_kinds.h"
#include "hooks/llvm/time_trace.h"
#include "preload/companion.h"
#include "preload/thread.h"

#include <limits.h>

#define MOST_PROVEN_CALLERS 4

static const char *const symbols[] = {
    /* TimeTraceProfilerEntry *TimeTraceProfiler::begin(std::string, function_ref<std::string()>,
       ...) */
    "_ZN4llvm17TimeTraceProfiler5beginENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEENS_"
    "12function_refIFS6_vEEE*",
    /* void TimeTraceProfiler::end(TimeTraceProfilerEntry &) */
    "_ZN4llvm17TimeTraceProfiler3endERNS_22TimeTraceProfilerEntryE",
};

static const struct llvm *host;
static void *(*real_begin)(void *profiler, const struct cxx_string *name, struct cxx_closure detail,
                           uintptr_t type, uintptr_t spare);
static void (*real_end)(void *profiler, void *entry, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/* The optimiser may change the parameters of a local function, so a trial call shows where they
 * arrive. The hooks stay if it fails, and so pass on every register. */
static struct trial {
    bool is_running;
    bool has_passed;
    void *profiler;
    struct cxx_closure detail;
    void *ended;
} trial;

/* The real profiler costs three times what we do. A pass can do without it, but only if its end
 * is sure to come here too, and not to a copy of `end` that was inlined. These callers' did. */
static void *proven_callers[MOST_PROVEN_CALLERS];
static char stand_in_entry;

static bool is_proven(const void *caller) {
    for (size_t i = 0; i < MOST_PROVEN_CALLERS; i++) {
        if (__atomic_load_n(&proven_callers[i], __ATOMIC_RELAXED) == caller)
            return true;
    }
    return false;
}

static void prove(void *caller) {
    for (size_t i = 0; i < MOST_PROVEN_CALLERS && !is_proven(caller); i++)
        __atomic_compare_exchange_n(&proven_callers[i], &(void *){NULL}, caller, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* The host may have started a profiler of its own. */
static struct thread *recording_thread(const void *profiler) {
    struct thread *thread = trial.has_passed ? thread_current() : NULL;
    return thread && thread->llvm_profiler == profiler ? thread : NULL;
}

static bool begin_other(struct thread *thread, struct text name, struct cxx_closure closure) {
    struct cxx_trace_metadata rendered;
    cxx_render(closure, &rendered);
    bool has_begun = time_trace_begin_scope(thread, name, cxx_text(&rendered.detail));
    cxx_release(&rendered, host->operator_delete);
    return has_begun;
}

static void *begin(void *profiler, const struct cxx_string *name, struct cxx_closure detail,
                   uintptr_t type, uintptr_t spare) {
    if (trial.is_running) {
        trial = (struct trial){true, false, profiler, detail, NULL};
        return &stand_in_entry;
    }
    struct thread *thread = recording_thread(profiler);
    const struct scope_kind *kind = thread ? scope_kind_of(cxx_text(name)) : NULL;
    bool is_pass = kind && kind->role == ROLE_LEGACY_PASS;
    bool has_begun = thread && (is_pass ? legacy_begin_pass(thread, host, TEXT(""), detail) != NULL
                                        : begin_other(thread, cxx_text(name), detail));
    void *entry = is_pass && is_proven(CALLER) ? &stand_in_entry
                                               : real_begin(profiler, name, detail, type, spare);
    if (has_begun) {
        scope_innermost(thread)->token = entry;
        scope_innermost(thread)->saved[0] = is_pass && entry != &stand_in_entry ? CALLER : NULL;
    }
    return entry;
}

static void end(void *profiler, void *entry, uintptr_t w3, uintptr_t w4, uintptr_t w5,
                uintptr_t w6) {
    if (trial.is_running) {
        trial.ended = entry;
        return;
    }
    struct thread *thread = recording_thread(profiler);
    uint32_t depth = thread ? thread->depth : 0;
    while (depth > 0 && thread->scopes[depth - 1].token != entry)
        depth--;
    if (depth > 0 && thread->scopes[depth - 1].doubled) {
        thread->scopes[depth - 1].doubled = false;
        thread->scopes[depth - 1].token = NULL;
    } else if (depth > 0) {
        if (thread->scopes[depth - 1].saved[0])
            prove(thread->scopes[depth - 1].saved[0]);
        scope_end_at(thread, depth - 1);
    }
    if (entry != &stand_in_entry)
        real_end(profiler, entry, w3, w4, w5, w6);
}

static void *instance(void) {
    return LLVM_CALL(host, LLVM_TRACE_INSTANCE, void *(void));
}

static void *start_profiler(void) {
    KEEP_ERRNO;
    LLVM_CALL(host, LLVM_TRACE_INITIALIZE, void(unsigned, struct text, bool), UINT_MAX, TEXT(""),
              false);
    return instance();
}

static void stop_profiler(void) {
    KEEP_ERRNO;
    LLVM_CALL(host, LLVM_TRACE_CLEANUP, void(void));
}

void inlined_profiler_start(struct thread *thread) {
    thread->llvm_profiler = instance() ? NULL : start_profiler();
}

void inlined_profiler_stop(struct thread *thread) {
    if (thread->llvm_profiler && thread->llvm_profiler == instance())
        stop_profiler();
    thread->llvm_profiler = NULL;
}

static void render_nothing(struct cxx_string *result) {
    *result = (struct cxx_string){.data = result->local};
}

static bool run_trial(void) {
    struct cxx_closure detail = {(void (*)(void))render_nothing, &trial};
    trial.is_running = true;
    void *profiler = start_profiler();
    void *entry = LLVM_CALL(host, LLVM_TRACE_BEGIN_STRING, void *(struct text, struct cxx_closure),
                            TEXT("trial"), detail);
    bool is_sound = entry == &stand_in_entry && trial.detail.call == detail.call &&
                    trial.detail.captures == detail.captures && trial.profiler == profiler;
    /* GCC leaves `begin` in the library, but copies it into some of its callers. */
    is_sound = is_sound && LLVM_CALL(host, LLVM_TRACE_BEGIN_TEXT, void *(struct text, struct text),
                                     TEXT("trial"), TEXT("")) == entry;
    if (is_sound)
        LLVM_CALL(host, LLVM_TRACE_END_ENTRY, void(void *), entry);
    stop_profiler();
    trial.is_running = false;
    return is_sound && trial.ended == entry;
}

bool inlined_profiler_attach(const struct llvm *llvm) {
    struct function_extent found[COUNT_OF(symbols)];
    if (llvm->is_static || !llvm->entries[LLVM_TRACE_INITIALIZE] ||
        !llvm->entries[LLVM_TRACE_CLEANUP] || !llvm->entries[LLVM_TRACE_BEGIN_STRING] ||
        !llvm->entries[LLVM_TRACE_BEGIN_TEXT] || !llvm->entries[LLVM_TRACE_END_ENTRY] ||
        !llvm->operator_delete ||
        companion_find(llvm->entries[LLVM_TRACE_INITIALIZE], symbols, found, COUNT_OF(symbols)) ||
        !found[0].entry || !found[1].entry)
        return false;
    host = llvm;
    struct redirect redirects[] = {{found[0], begin, (void **)&real_begin},
                                   {found[1], end, (void **)&real_end}};
    trial.has_passed = !companion_redirect(redirects, COUNT_OF(redirects)) && run_trial();
    return trial.has_passed;
}
