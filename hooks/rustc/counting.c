#include "hooks/rustc/counting.h"

#include "hooks/llvm/counting.h"
#include "preload/patterns.h"
#include "preload/session.h"
#include "preload/settings.h"

#include <stdlib.h>
#include <unistd.h>

/* Full tables would cost more, and older releases lack `line-tables-only`. In this spelling it also
 * tells rustc's second start that it is ours. */
#define RUSTC_LINE_TABLES "--codegen=debuginfo=1"

static bool is_above_zero(const char *level) {
    return level && strcmp(level, "0") != 0 && strcmp(level, "none") != 0;
}

static bool is_incremental(const char *item) {
    return MATCHES(item, "-Cincremental=*", "--codegen=incremental=*");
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
    if (realpath(OWN_PROGRAM, program) &&
        MATCHES(program, "*/rustc", "*/rustc-[0-9]*", "*/rustc[.-]real", "*/clippy-driver"))
        execv(program, list);
    free(list);
}

void rustc_counting_prepare(const struct rustc_arguments *arguments, const struct crate *crate,
                            const void *driver) {
    bool runs_in_compiler =
        strcmp(crate->kind, CRATE_BUILD_SCRIPT) == 0 || strcmp(crate->kind, "proc macro") == 0;
    struct counting_choices *choices =
        settings()->counting && !runs_in_compiler ? counting_prepare(driver, false) : NULL;
    if (!choices)
        return;
    bool needs_lines = !is_above_zero(rustc_arguments_level(arguments, "debuginfo", 'g'));
    if (needs_lines || rustc_arguments_setting(arguments, "incremental")) {
        restart_rustc(arguments, needs_lines);
        counting_refuse("rustc cannot be started again with line tables and without its cache");
    }
    const char *sanitizer = rustc_arguments_setting(arguments, "sanitizer");
    choices->is_atomic |= sanitizer && strstr(sanitizer, "thread");
    choices->is_optimised = is_above_zero(rustc_arguments_level(arguments, "opt-level", 'O'));
    choices->is_doc_test = crate->is_doc_test;
    choices->strips_debug_information = rustc_arguments_have(arguments, RUSTC_LINE_TABLES);
}
