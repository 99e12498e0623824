#include "hooks/back_end.h"

#include "hooks/inlined_profiler.h"
#include "hooks/llvm_ir.h"
#include "hooks/time_trace.h"
#include "hooks/watched.h"
#include "preload/companion.h"

#include <stdio.h>

#define LONGEST_NAME 512
/* An incremental build names a module with a hash alone, of which this much tells it apart. */
#define HASH_SHOWN 8

static const struct llvm *attached;
static bool profiler_is_inlined;
static bool has_generated_code;

/* rustc calls a codegen unit `CRATE.HASH-cgu.N`. */
static void add_module_name(struct thread *thread, struct text name) {
    const char *number = memmem(name.data, name.size, "-cgu.", strlen("-cgu."));
    const char *dot = memchr(name.data, '.', name.size);
    if (number) {
        scope_add_detail(thread, (struct text){name.data, (size_t)(dot - name.data)});
        name = (struct text){number, name.size - (size_t)(number - name.data)};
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

/* The arguments are the result's address, `this`, and the module. */
static bool enter_optimiser(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    struct thread *thread = thread_current();
    const struct scope *outer = thread ? scope_innermost(thread) : NULL;
    if (!thread || (outer && outer->node->category == CATEGORY_PASS) ||
        !watched_begin(thread, TEXT(SCOPE_OPTIMISE_MODULE), CATEGORY_BACKEND))
        return false;
    describe_module(thread, (void *)arguments[2]); // NOLINT(performance-no-int-to-ptr)
    return true;
}

bool back_end_begin_generating(struct thread *thread, const struct llvm *llvm, void *module) {
    if (llvm != attached || thread->in_code_generator ||
        !scope_begin(thread, TEXT(SCOPE_GENERATE_MODULE), CATEGORY_BACKEND))
        return false;
    if (describe_module(thread, module))
        __atomic_store_n(&has_generated_code, true, __ATOMIC_RELAXED);
    thread->in_code_generator = true;
    if (profiler_is_inlined)
        inlined_profiler_start();
    return true;
}

void back_end_end_generating(void) {
    if (profiler_is_inlined)
        inlined_profiler_stop();
    struct thread *thread = thread_current();
    if (!thread)
        return;
    thread->in_code_generator = false;
    uint32_t depth = thread->depth;
    while (depth > 0 &&
           !text_equal(thread->scopes[depth - 1].node->name, TEXT(SCOPE_GENERATE_MODULE)))
        depth--;
    if (depth > 0)
        scope_end_at(thread, depth - 1);
}

bool back_end_has_generated_code(void) {
    return __atomic_load_n(&has_generated_code, __ATOMIC_RELAXED);
}

static const char *attach_code_generator(struct llvm *llvm, bool has_own_profiler) {
    static const struct llvm_hook *const hooks[] = {time_trace_hooks, NULL};
    if (has_own_profiler)
        return "the host was asked to run LLVM's own profiler";
    profiler_is_inlined = inlined_profiler_attach(llvm);
    if (profiler_is_inlined)
        return NULL;
    const char *problem = time_trace_attach(llvm, TRACE_CODE_GENERATOR);
    return problem ? problem : llvm_redirect(llvm, hooks);
}

void back_end_attach(struct llvm *llvm, bool has_own_profiler) {
    static struct watch optimiser = {.enter = enter_optimiser};
    attached = llvm;
    optimiser.function.entry = llvm->entries[LLVM_RUN_ON_MODULE];
    if (optimiser.function.entry)
        watched_attach(&(struct watch *){&optimiser}, 1);
    const char *problem = attach_code_generator(llvm, has_own_profiler);
    if (problem)
        unit_note("the code generator's passes are missing: %s", problem);
    else
        unit_attached("code generator",
                      profiler_is_inlined ? "redirected inside the profiler" : "redirected");
}
