/* Clang: each call of ExecuteCompilerInvocation is a unit. Outside that call clang must see no
 * profiler, or it would try to write a trace of its own. */
#include "hooks/clang_arguments.h"
#include "hooks/details.h"
#include "hooks/legacy_pass_manager.h"
#include "hooks/new_pass_manager.h"
#include "hooks/render_guard.h"
#include "hooks/time_trace.h"

#include <stdio.h>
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

static const struct llvm_hook *const hooks[] = {time_trace_hooks, new_pass_manager_hooks,
                                                legacy_hooks, render_guard_hooks, NULL};

/* From the latest CreateFromArgs, which in cc1 comes just before the compile. */
static struct clang_arguments *latest_arguments;

static struct clang_arguments *exchange_arguments(struct clang_arguments *arguments) {
    return __atomic_exchange_n(&latest_arguments, arguments, __ATOMIC_ACQ_REL);
}

/* Valgrind, by which our cost is measured, misses a change to code that has already run. cc1 calls
 * the profiler just before the compile, so the redirects are made before that. */
static void redirect_early(const void *caller, const void *clang_code) {
    struct loaded_file file;
    if (!symbols_file_at(caller, &file) || file.path[0])
        return;
    struct llvm *llvm = llvm_for(clang_code, LLVM_TRACE_INSTANCE);
    if (llvm && !time_trace_attach(llvm, TRACE_EVERYTHING))
        llvm_redirect(llvm, hooks);
}

EXPORT bool create_from_args(void *invocation, struct array_ref arguments, void *diagnostics,
                             const char *program) __asm__(MANGLED_CREATE_FROM_ARGS);
bool create_from_args(void *invocation, struct array_ref arguments, void *diagnostics,
                      const char *program) {
    __typeof__(create_from_args) *original =
        symbols_find(symbols_scope(CALLER, MANGLED_CREATE_FROM_ARGS), MANGLED_CREATE_FROM_ARGS);
    {
        KEEP_ERRNO;
        free(exchange_arguments(clang_arguments_copy(arguments.items, arguments.count)));
        redirect_early(CALLER, original);
    }
    return original && original(invocation, arguments, diagnostics, program);
}

static void describe_host(const struct llvm *llvm) {
    char version[64];
    struct loaded_file file;
    if (llvm->version[0]) {
        snprintf(version, sizeof version, "LLVM %u.%u.%u", llvm->version[0], llvm->version[1],
                 llvm->version[2]);
        unit_set(PROPERTY_HOST, version);
    } else if (symbols_file_at(llvm->entries[LLVM_TRACE_INSTANCE], &file)) {
        unit_set(PROPERTY_HOST, basename(file.path));
    }
}

static void attach(void *clang_scope, const void *clang_code) {
    struct llvm *llvm = llvm_for(clang_code, LLVM_TRACE_INSTANCE);
    const char *problem =
        llvm ? time_trace_attach(llvm, TRACE_EVERYTHING) : "no shared LLVM exports its profiler";
    if (problem) {
        unit_note("the front end and the code generator are missing: %s", problem);
        return;
    }
    describe_host(llvm);
    unit_attached("front end", "interposed");
    details_start(llvm, clang_scope);
    problem = llvm_redirect(llvm, hooks);
    if (problem)
        unit_note("the code generator's passes are missing: %s", problem);
    else
        unit_attached("code generator", "redirected");
}

/* Otherwise clang checks, as it loads a module or a precompiled header, that its sources exist. */
static bool trusts_prebuilt_files(const struct clang_arguments *arguments) {
    return clang_arguments_have_prefix(arguments, "-fmodule-file=") ||
           clang_arguments_have_prefix(arguments, "-fprebuilt-module-path") ||
           clang_arguments_have_prefix(arguments, "-fno-validate-pch");
}

/* Out of line, to add as little as can be to the stack: clang warns as it nears its end. */
COLD static bool begin_unit(void *clang_scope, const void *clang_code) {
    KEEP_ERRNO;
    struct clang_arguments *arguments = exchange_arguments(NULL);
    const char *input = clang_arguments_input(arguments);
    const char *output = clang_arguments_value(arguments, "-o");
    bool has_output = output && strcmp(output, "-") != 0;
    bool opened = unit_open(input, UNIT_CRASHED); /* A fatal error leaves through exit. */
    if (opened) {
        if (has_output)
            unit_set(PROPERTY_OUTPUT, output);
        for (size_t i = 0; arguments && i < arguments->count; i++)
            unit_set(PROPERTY_ARGUMENT, arguments->items[i]);
        attach(clang_scope, clang_code);
        if (clang_arguments_have_prefix(arguments, "-print-stats") ||
            clang_arguments_have_prefix(arguments, "-stats-file"))
            details_stop("rendering them would change the statistics that clang prints");
        if (trusts_prebuilt_files(arguments))
            details_avoid_locations();
        struct thread *thread = thread_current();
        if (thread && scope_begin(thread, TEXT("ExecuteCompiler"), CATEGORY_COMPILER))
            scope_add_detail(thread, text_of(has_output ? output : input));
    }
    free(arguments);
    return opened;
}

COLD static void end_unit(bool succeeded) {
    struct thread *thread = thread_current();
    if (thread && thread->depth > 0)
        scope_end_at(thread, 0);
    unit_close(succeeded ? UNIT_SUCCEEDED : UNIT_FAILED);
}

EXPORT bool execute_compiler(void *compiler) __asm__(MANGLED_EXECUTE);
bool execute_compiler(void *compiler) {
    void *clang_scope = symbols_scope(CALLER, MANGLED_EXECUTE);
    __typeof__(execute_compiler) *original = symbols_find(clang_scope, MANGLED_EXECUTE);
    if (!original)
        return false;
    bool recording = begin_unit(clang_scope, original);
    bool succeeded = original(compiler);
    if (recording)
        end_unit(succeeded);
    return succeeded;
}

/* The driver survives a crash of its integrated cc1 by jumping back here, past the ends of all
 * scopes. Their closures are then dead, so the unit must close before any other hook runs. */
EXPORT bool run_safely(void *context, struct cxx_closure body) __asm__(MANGLED_RUN_SAFELY);
bool run_safely(void *context, struct cxx_closure body) {
    const struct llvm *llvm = llvm_for(CALLER, LLVM_RUN_SAFELY);
    bool was_open = unit_is_open();
    bool finished = llvm && LLVM_CALL(llvm, LLVM_RUN_SAFELY, run_safely, context, body);
    /* The crash may have come while a detail was being rendered. */
    if (!finished && thread_self) {
        thread_self->rendering = NULL;
        thread_self->paused = false;
    }
    if (!was_open && thread_self && thread_self->depth > 0 && unit_is_open())
        unit_close(UNIT_CRASHED);
    return finished;
}
