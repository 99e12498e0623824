#include "hooks/counting.h"

#include "hooks/llvm.h"
#include "hooks/watched.h"
#include "include/count_format.h"
#include "preload/companion.h"
#include "preload/session.h"
#include "preload/settings.h"

#include <stdlib.h>
#include <unistd.h>

/* Full tables would cost more, and older releases lack `line-tables-only`. In this spelling it also
 * tells rustc's second start that it is ours. */
#define RUSTC_LINE_TABLES "--codegen=debuginfo=1"

static const struct companion *instrumenter; /* NULL unless this compile is counted. */
static struct counting_choices choices;
static const char *problem;

static const struct llvm *prepare(const void *host_code) {
    static bool is_prepared;
    const struct llvm *llvm = llvm_for(host_code, LLVM_RUN_ON_MODULE);
    const struct companion *companion = companion_load(&problem);
    if (companion && !is_prepared)
        problem = llvm ? companion->instrument_prepare(llvm->entries[LLVM_RUN_ON_MODULE])
                       : "this compiler has no shared LLVM";
    is_prepared = !problem;
    instrumenter = problem ? NULL : companion;
    choices.is_atomic = settings()->counting == COUNTING_ATOMIC;
    return problem ? NULL : llvm;
}

/* The arguments are the result's address, `this`, and the module. */
static bool enter_optimiser(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    counting_add_to((void *)arguments[2]); // NOLINT(performance-no-int-to-ptr)
    return false;
}

const char *counting_prepare_clang(const struct clang_arguments *arguments,
                                   const void *clang_code) {
    static struct watch optimiser = {.enter = enter_optimiser};
    instrumenter = NULL;
    problem = NULL;
    const char *input = settings()->counting ? clang_arguments_input(arguments) : NULL;
    /* A build system's probes would only add noise. */
    if (!input || !CLANG_HAS_OPTION(arguments, "-emit-obj", "-emit-llvm", "-S") ||
        strstr(input, "conftest.") || strstr(input, "CompilerId."))
        return NULL;
    if (CLANG_HAS_OPTION(arguments, "-disable-llvm-passes", "-fno-experimental-new-pass-manager",
                         "-flegacy-pass-manager", "-fthinlto-index")) {
        problem = "it does not run the new pass manager on its source";
        return NULL;
    }
    const struct llvm *llvm = prepare(clang_code);
    if (llvm && !optimiser.function.entry) {
        optimiser.function.entry = llvm->entries[LLVM_RUN_ON_MODULE];
        watched_attach(&(struct watch *){&optimiser}, 1);
    }
    if (llvm && !optimiser.original) {
        problem = optimiser.problem;
        instrumenter = NULL;
    }
    choices.strips_debug_information =
        !CLANG_HAS_OPTION(arguments, "-debug-info-kind=", "-coverage-notes-file");
    return instrumenter && choices.strips_debug_information ? "-debug-info-kind=line-tables-only"
                                                            : NULL;
}

static bool has_debug_information(const struct rustc_arguments *arguments) {
    const char *level = rustc_arguments_setting(arguments, "debuginfo");
    for (size_t i = 0; i < arguments->count; i++)
        level = strcmp(arguments->items[i], "-g") == 0 ? "2" : level;
    return level && strcmp(level, "0") != 0 && strcmp(level, "none") != 0;
}

/* An incremental cache would mix counted objects with plain ones. */
static void restart_rustc(const struct rustc_arguments *arguments, bool needs_lines) {
    char **list = calloc(arguments->count + 3, sizeof *list);
    if (!list)
        return;
    size_t count = 0;
    list[count++] = session_arguments()[0];
    for (size_t i = 0; i < arguments->count; i++) {
        char *item = arguments->items[i];
        if (count > 1 && strncmp(item, "incremental=", strlen("incremental=")) == 0 &&
            (strcmp(list[count - 1], "-C") == 0 || strcmp(list[count - 1], "--codegen") == 0))
            count--;
        else if (strncmp(item, "-Cincremental=", strlen("-Cincremental=")) != 0 &&
                 strncmp(item, "--codegen=incremental=", strlen("--codegen=incremental=")) != 0)
            list[count++] = item;
    }
    if (needs_lines)
        list[count++] = RUSTC_LINE_TABLES;
    char program[PATH_MAX];
    if ((needs_lines || count <= arguments->count) && realpath("/proc/self/exe", program))
        execv(program, list);
    free(list);
}

void counting_prepare_rustc(const struct rustc_arguments *arguments, const struct crate *crate,
                            const void *driver) {
    bool runs_in_compiler =
        strcmp(crate->kind, CRATE_BUILD_SCRIPT) == 0 || strcmp(crate->kind, "proc macro") == 0;
    if (!settings()->counting || runs_in_compiler || !prepare(driver))
        return;
    restart_rustc(arguments, !has_debug_information(arguments));
    choices.strips_debug_information =
        strcmp(arguments->items[arguments->count - 1], RUSTC_LINE_TABLES) == 0;
}

void counting_describe(void) {
    if (problem)
        unit_note("cannot be counted: %s", problem);
    else if (settings()->counting && !instrumenter)
        unit_attached(COUNTS_HOOK, "not needed");
}

void counting_add_to(void *module) {
    KEEP_ERRNO;
    const char *failure = instrumenter ? instrumenter->instrument_module(module, choices) : NULL;
    if (failure)
        unit_note("cannot be counted: %s", failure);
    else if (instrumenter)
        unit_attached(COUNTS_HOOK, "added");
}
