#include "hooks/clang/clang.h"

#include "hooks/clang/arguments.h"
#include "hooks/clang/counting.h"
#include "hooks/clang/sources.h"
#include "hooks/llvm/counting.h"
#include "hooks/llvm/details.h"
#include "hooks/llvm/render_guard.h"
#include "hooks/llvm/time_trace.h"
#include "preload/companion.h"
#include "preload/settings.h"

#include "preload/includes.h"
#include "preload/thread.h"
#include <stdlib.h>

/* static bool CompilerInvocation::CreateFromArgs(CompilerInvocation &, ArrayRef<const char *>,
 * DiagnosticsEngine &, const char *), from 11 */
#define MANGLED_CREATE_FROM_ARGS                                                  \
    "_ZN5clang18CompilerInvocation14CreateFromArgsERS0_N4llvm8ArrayRefIPKcEERNS_" \
    "17DiagnosticsEngineES5_"
/* bool ExecuteCompilerInvocation(CompilerInstance *) */
#define MANGLED_EXECUTE "_ZN5clang25ExecuteCompilerInvocationEPNS_16CompilerInstanceE"

struct array_ref {
    const char *const *items;
    size_t count;
};

typedef bool create_function(void *invocation, struct array_ref arguments, void *diagnostics,
                             const char *program);
typedef bool execute_function(void *compiler);
typedef bool run_safely_function(void *context, struct cxx_closure body);

/* What a static clang has in place of dlsym. */
static struct {
    const void *program;
    struct llvm *llvm;
    create_function *create;
    execute_function *execute;
    struct function_extent guard_functions[RENDER_GUARD_SYMBOL_COUNT];
} linked_in;

/* From the latest CreateFromArgs, which in cc1 comes just before the compile. */
static struct clang_arguments *latest_arguments;

static struct clang_arguments *exchange_arguments(struct clang_arguments *arguments) {
    return __atomic_exchange_n(&latest_arguments, arguments, __ATOMIC_ACQ_REL);
}

static bool is_program(const void *caller) {
    struct loaded_file file;
    return symbols_file_at(caller, &file) && !file.path[0];
}

/* Valgrind, by which our cost is measured, misses a change to code that has already run. cc1 calls
 * the profiler just before the compile, so the redirects are made before that. */
static void redirect_early(const void *caller, const void *clang_code) {
    KEEP_ERRNO;
    if (!is_program(caller))
        return;
    struct llvm *llvm = llvm_for(clang_code, LLVM_TRACE_INSTANCE);
    if (llvm && !llvm_redirected && !time_trace_attach(llvm, TRACE_CLANG))
        llvm_redirect(llvm, true);
}

static void keep_arguments(struct array_ref arguments) {
    KEEP_ERRNO;
    free(exchange_arguments(clang_arguments_copy(arguments.items, arguments.count)));
}

/* A clang has the version of its LLVM. */
static void *choose(const struct abi_gate *gate, const void *caller) {
    void *original = symbols_find(symbols_scope(caller, gate->symbol), gate->symbol);
    const struct llvm *llvm = original ? llvm_for(original, LLVM_TRACE_INSTANCE) : NULL;
    return !original || (llvm && llvm->is_known) ? gate->hook : original;
}

static bool create_from_args(void *invocation, struct array_ref arguments, void *diagnostics,
                             const char *program) {
    create_function *original =
        symbols_find(symbols_scope(CALLER, MANGLED_CREATE_FROM_ARGS), MANGLED_CREATE_FROM_ARGS);
    keep_arguments(arguments);
    redirect_early(CALLER, original);
    /* Tools such as clangd parse command lines too. */
    const char *const *extra = clang_counting_prepare(
        settings()->counting && is_program(CALLER) ? latest_arguments : NULL, original);
    const char **longer =
        extra ? calloc(arguments.count + COUNTING_MOST_ARGUMENTS, sizeof *longer) : NULL;
    if (longer) {
        memcpy(longer, arguments.items, arguments.count * sizeof *longer);
        while (*extra)
            longer[arguments.count++] = *extra++;
        arguments.items = longer;
    }
    bool is_valid = original && original(invocation, arguments, diagnostics, program);
    free(longer);
    return is_valid;
}
ABI_EXPORT(MANGLED_CREATE_FROM_ARGS, create_from_args, choose, 0);

/* `clang_scope` is NULL for a static clang. Returns its LLVM, or NULL. */
static const struct llvm *attach(void *clang_scope, const void *clang_code) {
    struct llvm *llvm = clang_scope ? llvm_for(clang_code, LLVM_TRACE_INSTANCE) : linked_in.llvm;
    const char *problem =
        llvm ? time_trace_attach(llvm, TRACE_CLANG) : "no shared LLVM exports its profiler";
    if (problem) {
        unit_note("the front end and the code generator are missing: %s", problem);
        return NULL;
    }
    llvm_describe(llvm);
    unit_attached("front end", clang_scope ? "interposed" : "redirected");
    struct function_extent found[RENDER_GUARD_SYMBOL_COUNT];
    for (size_t i = 0; i < COUNT_OF(found); i++)
        found[i] =
            clang_scope
                ? (struct function_extent){symbols_find(clang_scope, render_guard_symbols[i]), 0}
                : linked_in.guard_functions[i];
    details_start(llvm, found);
    problem = llvm_redirect(llvm, true);
    if (problem)
        unit_note("the code generator's passes are missing: %s", problem);
    else
        unit_attached("code generator", "redirected");
    return llvm;
}

/* Otherwise clang checks, as it loads a module or a precompiled header, that its sources exist. */
static bool trusts_prebuilt_files(const struct clang_arguments *arguments) {
    return CLANG_HAS_OPTION(arguments, "-fmodule-file=", "-fprebuilt-module-path",
                            "-fno-validate-pch");
}

/* Printing a name can load declarations, which would then be in the file that is written. */
static bool loads_and_writes_ast(const struct clang_arguments *arguments) {
    return CLANG_HAS_OPTION(arguments, "-fmodules-cache-path", "-chain-include") ||
           (CLANG_HAS_OPTION(arguments, "-include-pch",
                             "-fmodule-file=", "-fprebuilt-module-path") &&
            CLANG_HAS_OPTION(arguments, "-emit-pch", "-emit-module", "-emit-reduced-module",
                             "-emit-header", "-fmodule-output"));
}

static void limit_details(const struct clang_arguments *arguments) {
    if (!arguments)
        details_stop("the compile's arguments, which say what is safe to print, are unknown");
    else if (CLANG_HAS_OPTION(arguments, "-print-stats", "-stats-file"))
        details_stop("rendering them would change the statistics that clang prints");
    else if (loads_and_writes_ast(arguments))
        details_stop(
            "rendering them would change the module or precompiled header that is written");
    else if (trusts_prebuilt_files(arguments))
        details_avoid_locations();
    if (CLANG_HAS_OPTION(arguments, "-fconstexpr-steps", "-fexperimental-new-constant-interpreter"))
        details_expect_long_evaluations();
}

/* Out of line, to add as little as can be to the stack: clang warns as it nears its end. */
COLD static bool begin_unit(void *clang_scope, const void *clang_code) {
    KEEP_ERRNO;
    struct clang_arguments *arguments = exchange_arguments(NULL);
    const char *input = clang_arguments_input(arguments);

    bool opened = unit_open(input, UNIT_CRASHED); /* A fatal error leaves through exit. */
    if (opened) {
        const char *output = clang_arguments_describe(arguments);
        const struct llvm *llvm = attach(clang_scope, clang_code);
        if (clang_scope)
            counting_describe();
        limit_details(arguments);
        /* A compile makes millions of calls, and has this one LLVM. */
        __atomic_store_n(&abi_gates_are_open, llvm != NULL, __ATOMIC_RELAXED);
        if (llvm)
            sources_start(llvm, clang_scope, clang_scope ? clang_code : linked_in.program);
        struct thread *thread = thread_current();
        if (thread && scope_begin(thread, TEXT("ExecuteCompiler"), CATEGORY_COMPILER))
            scope_add_detail(thread, text_of(output ? output : input));
        if (thread)
            include_name_file(thread, text_of(input));
    }
    free(arguments);
    return opened;
}

COLD static void end_unit(bool succeeded) {
    __atomic_store_n(&abi_gates_are_open, false, __ATOMIC_RELAXED);
    sources_stop();
    struct thread *thread = thread_current();
    if (thread && thread->depth > 0)
        scope_end_at(thread, 0);
    unit_close(succeeded ? UNIT_SUCCEEDED : UNIT_FAILED);
}

static bool execute(execute_function *original, void *clang_scope, void *compiler) {
    enum trace_reach reach = time_trace_reach();
    bool recording = begin_unit(clang_scope, original);
    bool succeeded = original(compiler);
    if (recording) {
        end_unit(succeeded);
        time_trace_set_reach(reach);
    }
    return succeeded;
}

static bool execute_compiler(void *compiler) {
    void *clang_scope = symbols_scope(CALLER, MANGLED_EXECUTE);
    execute_function *original = symbols_find(clang_scope, MANGLED_EXECUTE);
    return original && execute(original, clang_scope, compiler);
}
ABI_EXPORT(MANGLED_EXECUTE, execute_compiler, choose, 0);

/* The driver survives a crash of its integrated cc1 by jumping back here, past the ends of all
 * scopes. Their closures are then dead, so the unit must close before any other hook runs. */
static bool run_safely_in(const struct llvm *llvm, void *context, struct cxx_closure body) {
    bool was_open = unit_is_open();
    bool finished = llvm && LLVM_CALL(llvm, LLVM_RUN_SAFELY, run_safely_function, context, body);
    /* The crash may have come while a detail was being rendered. */
    if (!finished && thread_self) {
        thread_self->rendering = NULL;
        thread_self->paused = false;
    }
    if (!was_open && thread_self && thread_self->depth > 0 && unit_is_open()) {
        sources_stop();
        unit_close(UNIT_CRASHED);
    }
    return finished;
}

static bool run_safely(void *context, struct cxx_closure body) {
    return run_safely_in(llvm_for(CALLER, LLVM_RUN_SAFELY), context, body);
}
LLVM_INTERPOSE(RUN_SAFELY, run_safely);

static bool static_create(void *invocation, struct array_ref arguments, void *diagnostics,
                          const char *program) {
    keep_arguments(arguments);
    return linked_in.create(invocation, arguments, diagnostics, program);
}

static bool static_execute(void *compiler) {
    return execute(linked_in.execute, NULL, compiler);
}

static bool static_run_safely(void *context, struct cxx_closure body) {
    return run_safely_in(linked_in.llvm, context, body);
}

bool clang_attach_static(struct llvm *llvm, const void *program) {
    const char *names[] = {MANGLED_CREATE_FROM_ARGS, MANGLED_EXECUTE, render_guard_symbols[0],
                           render_guard_symbols[1]};
    struct function_extent found[COUNT_OF(names)];
    if (companion_find(program, names, found, COUNT_OF(names)) || !found[0].entry ||
        !found[1].entry)
        return false;
    linked_in.program = program;
    linked_in.llvm = llvm;
    memcpy(linked_in.guard_functions, found + 2, sizeof linked_in.guard_functions);
    const enum llvm_symbol safely = LLVM_RUN_SAFELY;
    struct redirect redirects[] = {{found[0], static_create, (void **)&linked_in.create},
                                   {found[1], static_execute, (void **)&linked_in.execute},
                                   {{llvm->entries[safely], llvm->sizes[safely]},
                                    static_run_safely,
                                    &llvm->originals[safely]}};
    const char *problem =
        companion_redirect(redirects, COUNT_OF(redirects) - !llvm->entries[safely]);
    if (problem)
        debug("this static clang cannot be redirected: %s", problem);
    return true;
}
