#include "hooks/llvm/back_end.h"

#include "hooks/abi.h"
#include "hooks/llvm/counting.h"
#include "hooks/llvm/inlined_profiler.h"
#include "hooks/llvm/ir.h"
#include "hooks/llvm/uses.h"
#include "preload/companion.h"
#include "preload/libc.h"
#include "preload/new_threads.h"
#include "preload/watched.h"

#include "hooks/llvm/forced_calls.h"
#include "preload/thread.h"
#include <stdio.h>

#define LONGEST_NAME 512
/* An incremental build names a module with a hash alone, of which this much tells it apart. */
#define HASH_SHOWN 8

static const struct llvm *attached;
static struct back_end_host host;
static const char *problem_with_passes;
static bool profiler_is_inlined;
static bool has_generated_code;

/* rustc calls a codegen unit `CRATE.HASH-cgu.N`. */
static void add_module_name(struct thread *thread, struct text name) {
    const char *number = memmem(name.data, name.size, "-cgu.", strlen("-cgu."));
    const char *dot = memchr(name.data, '.', name.size);
    if (number) {
        scope_add_detail(thread, (struct text){name.data, (size_t)(dot - name.data)});
        name = (struct text){number, name.size - (size_t)(number - name.data)};
    } else if (memchr(name.data, ' ', name.size)) { /* As in `libx.a(x.o at 1234)`. */
        name.size = (size_t)((const char *)memchr(name.data, ' ', name.size) - name.data);
    } else if (!dot && name.size > 2 * HASH_SHOWN) {
        name.size = HASH_SHOWN;
    }
    scope_add_detail(thread, name);
}

/* A module's number says nothing to a person, so its largest function stands for it. Returns
 * whether it has code besides the allocator's shims, which rustc adds to any program. */
static bool describe_module(struct thread *thread, void *module) {
    struct llvm_module_outline outline = llvm_ir_outline(attached, module);
    add_module_name(thread, outline.name);
    if (outline.function_count == 0)
        return false;
    char symbol[LONGEST_NAME * 4];
    char name[LONGEST_NAME];
    char description[2 * LONGEST_NAME];
    const char *problem;
    const struct companion *companion = companion_load(&problem);
    snprintf(symbol, sizeof symbol, "%.*s", (int)outline.largest.size, outline.largest.data);
    if (!companion || !companion->demangle_rust(symbol, name, sizeof name))
        snprintf(name, sizeof name, "%.*s", LONGEST_NAME - 1, symbol);
    if (outline.function_count == 1)
        snprintf(description, sizeof description, " with %s", name);
    else
        snprintf(description, sizeof description, " with %s and %zu more", name,
                 outline.function_count - 1);
    scope_add_detail(thread, text_of(description));
    return strncmp(name, "__rust", strlen("__rust")) != 0;
}

static void say_how_attached(void) {
    if (!attached->is_known)
        unit_note("the optimiser and the code generator are missing: %s", LLVM_IS_UNKNOWN);
    else if (problem_with_passes)
        unit_note("the code generator's passes are missing: %s", problem_with_passes);
    else
        unit_attached("code generator",
                      profiler_is_inlined ? "redirected inside the profiler" : "redirected");
}

static void open_unit(void) {
    host.open_unit();
    llvm_describe(attached);
    say_how_attached();
}

/* An LLVM that is split shows more of itself to some of its libraries than to others. */
static bool is_attached(const struct llvm *llvm) {
    return attached && llvm->entries[LLVM_LEGACY_RUN] == attached->entries[LLVM_LEGACY_RUN];
}

static void note_other_llvm(void) {
    unit_note("the passes of a second LLVM in this process are incomplete");
}

/* A program can also run clang, whose units have scopes of their own around LLVM. */
static bool is_in_charge(const struct llvm *llvm) {
    return is_attached(llvm) && time_trace_reach() != TRACE_CLANG;
}

static void open_unit_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (host.open_unit && !unit_is_open())
        libc_once(&once, open_unit);
}

struct thread *back_end_thread(const struct llvm *llvm) {
    static pthread_once_t once_for_other = PTHREAD_ONCE_INIT;
    if (!llvm->is_known)
        return NULL;
    if (host.open_unit && unit_is_open() && !is_attached(llvm))
        libc_once(&once_for_other, note_other_llvm);
    if (is_in_charge(llvm))
        open_unit_once();
    return thread_current();
}

void back_end_enter(struct thread *thread) {
    if (thread->llvm_depth++ == 0 && profiler_is_inlined)
        inlined_profiler_start(thread);
}

void back_end_leave(struct thread *thread) {
    if (--thread->llvm_depth == 0 && profiler_is_inlined)
        inlined_profiler_stop(thread);
}

/* The arguments are `this` and the module. */
static bool enter_optimiser(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    void *module = (void *)arguments[ABI_RESULT_ARGUMENTS + 1]; // NOLINT(performance-no-int-to-ptr)
    counting_add_to(module);
    struct thread *thread = is_in_charge(attached) ? back_end_thread(attached) : NULL;
    const struct scope *outer = thread ? scope_innermost(thread) : NULL;
    if (!thread || (outer && outer->node->category == CATEGORY_PASS) ||
        !watched_begin(thread, TEXT(SCOPE_OPTIMISE_MODULE), CATEGORY_BACKEND, back_end_leave))
        return false;
    describe_module(thread, module);
    /* Under any other scope it is LTO, which has seen the module before. */
    if (thread->depth == 1) {
        llvm_uses_record(thread, attached, module);
        llvm_forced_calls_record(thread, attached, module);
    }
    back_end_enter(thread);
    return true;
}

bool back_end_begin_generating(struct thread *thread, const struct llvm *llvm, void *module) {
    if (!is_in_charge(llvm) || !scope_begin(thread, TEXT(SCOPE_GENERATE_MODULE), CATEGORY_BACKEND))
        return false;
    if (describe_module(thread, module))
        __atomic_store_n(&has_generated_code, true, __ATOMIC_RELAXED);
    back_end_enter(thread);
    return true;
}

void back_end_end_generating(void) {
    struct thread *thread = thread_current();
    if (!thread)
        return;
    back_end_leave(thread);
    uint32_t depth = thread->depth;
    while (depth > 0 &&
           !text_equal(thread->scopes[depth - 1].node->name, TEXT(SCOPE_GENERATE_MODULE)))
        depth--;
    if (depth > 0)
        scope_end_at(thread, depth - 1);
}

bool back_end_lacks_passes(void) {
    return problem_with_passes != NULL;
}

bool back_end_has_generated_code(void) {
    return __atomic_load_n(&has_generated_code, __ATOMIC_RELAXED);
}

static const char *attach_scopes(struct llvm *llvm) {
    time_trace_set_reach(host.reach);
    profiler_is_inlined = inlined_profiler_attach(llvm);
    if (!profiler_is_inlined) {
        const char *problem = time_trace_attach(llvm, host.reach);
        return problem ? problem : llvm_redirect(llvm, true);
    }
    const char *problem = llvm_redirect(llvm, false);
    profiler_is_inlined = !host.has_own_profiler;
    return host.has_own_profiler ? "the host was asked to run LLVM's own profiler" : problem;
}

/* All that a linker does is in scopes. */
static void enter_for_good(void) {
    struct thread *thread = thread_current();
    if (thread)
        back_end_enter(thread);
}

static bool notice_work(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    (void)arguments;
    open_unit_once();
    return false;
}

/* The program still becomes a unit, which says what it lacks. These watches read no argument. */
static void attach_unknown(const struct llvm *llvm) {
    static const enum llvm_symbol symbols[] = {LLVM_RUN_ON_MODULE, LLVM_LEGACY_RUN};
    static struct watch watches[COUNT_OF(symbols)];
    if (!host.open_unit)
        say_how_attached();
    for (size_t i = 0; host.open_unit && i < COUNT_OF(symbols); i++) {
        watches[i] = (struct watch){
            notice_work, .function = {llvm->entries[symbols[i]], llvm->sizes[symbols[i]]}};
        if (watches[i].function.entry)
            watched_attach(&(struct watch *){&watches[i]}, 1);
    }
}

void back_end_attach(struct llvm *llvm, struct back_end_host new_host) {
    static struct watch optimiser = {.enter = enter_optimiser};
    if (attached)
        return;
    attached = llvm;
    host = new_host;
    if (!llvm->is_known) {
        attach_unknown(llvm);
        return;
    }
    optimiser.function = (struct function_extent){llvm->entries[LLVM_RUN_ON_MODULE],
                                                  llvm->sizes[LLVM_RUN_ON_MODULE]};
    if (optimiser.function.entry)
        watched_attach(&(struct watch *){&optimiser}, 1);
    problem_with_passes = attach_scopes(llvm);
    if (!host.open_unit)
        say_how_attached();
    if (host.reach != TRACE_LINKER)
        return;
    enter_for_good();
    if (profiler_is_inlined)
        new_threads_call(enter_for_good);
}

bool back_end_is_attached(void) {
    return attached != NULL;
}
