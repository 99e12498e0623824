#include "hooks/clang/counting.h"

#include "hooks/llvm/counting.h"
#include "preload/patterns.h"
#include "preload/settings.h"

/* A build system's probes would only add noise. */
static bool is_probe(const char *input) {
    return MATCHES(basename(input), "conftest.*", "CMake*CompilerId.*");
}

static void choose(struct counting_choices *choices, const struct clang_arguments *arguments) {
    for (size_t i = 0; i < arguments->count; i++) {
        const char *item = arguments->items[i];
        if (strncmp(item, "-O", 2) == 0)
            choices->is_optimised = strcmp(item, "-O0") != 0;
        /* It would report the race on a counter, and fail the program. */
        choices->is_atomic |= fnmatch("-fsanitize=*thread*", item, 0) == 0;
    }
    choices->strips_debug_information =
        !CLANG_HAS_OPTION(arguments, "-debug-info-kind=", "-coverage-notes-file");
}

const char *const *clang_counting_prepare(const struct clang_arguments *arguments,
                                          const void *clang_code) {
    counting_reset();
    const char *input = settings()->counting ? clang_arguments_input(arguments) : NULL;
    if (!input || !CLANG_HAS_OPTION(arguments, "-emit-obj", "-emit-llvm", "-S") || is_probe(input))
        return NULL;
    if (CLANG_HAS_OPTION(arguments, "-disable-llvm-passes", "-fno-experimental-new-pass-manager",
                         "-flegacy-pass-manager", "-fthinlto-index")) {
        counting_refuse("it does not run the new pass manager on its source");
        return NULL;
    }
    struct counting_choices *choices = counting_prepare(clang_code, true);
    if (!choices)
        return NULL;
    choose(choices, arguments);
    /* Counters can defeat a pragma that asks for vectors, which -Werror must not make fatal. */
    static const char *const added[] = {"-debug-info-kind=line-tables-only", "-Wno-pass-failed",
                                        NULL};
    return added + !choices->strips_debug_information;
}
