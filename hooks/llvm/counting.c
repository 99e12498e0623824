#include "hooks/llvm/counting.h"

#include "hooks/llvm/llvm.h"
#include "include/count_format.h"
#include "preload/companion.h"
#include "preload/session.h"
#include "preload/settings.h"
#include "preload/watched.h"

#include <fnmatch.h>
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
    choices = (struct counting_choices){.is_atomic = settings()->counting == COUNTING_ATOMIC};
    return problem ? NULL : llvm;
}

/* The arguments are the result's address, `this`, and the module. */
static bool enter_optimiser(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    counting_add_to((void *)arguments[2]); // NOLINT(performance-no-int-to-ptr)
    return false;
}

/* A build system's probes would only add noise. */
static bool is_probe(const char *input) {
    return fnmatch("conftest.*", basename(input), 0) == 0 ||
           fnmatch("CMake*CompilerId.*", basename(input), 0) == 0;
}

static void choose_for_clang(const struct clang_arguments *arguments) {
    for (size_t i = 0; i < arguments->count; i++) {
        const char *item = arguments->items[i];
        if (strncmp(item, "-O", 2) == 0)
            choices.is_optimised = strcmp(item, "-O0") != 0;
        /* It would report the race on a counter, and fail the program. */
        choices.is_atomic |= fnmatch("-fsanitize=*thread*", item, 0) == 0;
    }
    choices.strips_debug_information =
        !CLANG_HAS_OPTION(arguments, "-debug-info-kind=", "-coverage-notes-file");
}

const char *const *counting_prepare_clang(const struct clang_arguments *arguments,
                                          const void *clang_code) {
    static struct watch optimiser = {.enter = enter_optimiser};
    instrumenter = NULL;
    problem = NULL;
    const char *input = settings()->counting ? clang_arguments_input(arguments) : NULL;
    if (!input || !CLANG_HAS_OPTION(arguments, "-emit-obj", "-emit-llvm", "-S") || is_probe(input))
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
    choose_for_clang(arguments);
    /* Counters can defeat a pragma that asks for vectors, which -Werror must not make fatal. */
    static const char *const added[] = {"-debug-info-kind=line-tables-only", "-Wno-pass-failed",
                                        NULL};
    return instrumenter ? added + !choices.strips_debug_information : NULL;
}

static bool is_above_zero(const char *level) {
    return level && strcmp(level, "0") != 0 && strcmp(level, "none") != 0;
}

static bool is_incremental(const char *item) {
    return fnmatch("-Cincremental=*", item, 0) == 0 ||
           fnmatch("--codegen=incremental=*", item, 0) == 0;
}

/* An incremental cache would mix counted objects with plain ones. Returns only if it fails. */
static void restart_rustc(const struct rustc_arguments *arguments, bool needs_lines) {
    char **list = calloc(arguments->count + 3, sizeof *list);
    if (!list)
        return;
    size_t count = 0;
    list[count++] = session_arguments()[0];
    for (size_t i = 0; i < arguments->count; i++) {
        char *item = arguments->items[i];
        if (needs_lines && strcmp(item, "--") == 0) {
            list[count++] = RUSTC_LINE_TABLES;
            needs_lines = false;
        }
        if (count > 1 && fnmatch("incremental=*", item, 0) == 0 &&
            (strcmp(list[count - 1], "-C") == 0 || strcmp(list[count - 1], "--codegen") == 0))
            count--;
        else if (!is_incremental(item))
            list[count++] = item;
    }
    if (needs_lines)
        list[count++] = RUSTC_LINE_TABLES;
    /* Other tools on rustc's library have options of their own, and the loader can be run by hand.
     */
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program) &&
        (fnmatch("*/rustc", program, 0) == 0 || fnmatch("*/rustc-[0-9]*", program, 0) == 0 ||
         fnmatch("*/clippy-driver", program, 0) == 0))
        execv(program, list);
    free(list);
}

void counting_prepare_rustc(const struct rustc_arguments *arguments, const struct crate *crate,
                            const void *driver) {
    bool runs_in_compiler =
        strcmp(crate->kind, CRATE_BUILD_SCRIPT) == 0 || strcmp(crate->kind, "proc macro") == 0;
    if (!settings()->counting || runs_in_compiler || !prepare(driver))
        return;
    bool needs_lines = !is_above_zero(rustc_arguments_level(arguments, "debuginfo", 'g'));
    if (needs_lines || rustc_arguments_setting(arguments, "incremental")) {
        restart_rustc(arguments, needs_lines);
        problem = "rustc cannot be started again with line tables and without its cache";
        instrumenter = NULL;
    }
    const char *sanitizer = rustc_arguments_setting(arguments, "sanitizer");
    choices.is_atomic |= sanitizer && strstr(sanitizer, "thread");
    choices.is_optimised = is_above_zero(rustc_arguments_level(arguments, "opt-level", 'O'));
    choices.is_doc_test = crate->is_doc_test;
    choices.strips_debug_information = rustc_arguments_have(arguments, RUSTC_LINE_TABLES);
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
        unit_attached(COUNTS_HOOK, COUNTS_ADDED);
}
