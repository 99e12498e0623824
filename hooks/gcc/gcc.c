/* cc1, cc1plus, lto1 and GCC's other compilers: a process that compiles something is a unit. */
#include "hooks/gcc/gcc.h"

#include "hooks/hosts.h"
#include "preload/companion.h"
#include "preload/libc.h"
#include "preload/settings.h"
#include "preload/thread.h"

#include "preload/includes.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define SMALLEST_COMPILER (8 << 20)
#define INTERNAL_ERROR_STATUS 4
#define NEWER_THAN_CHECKED "this GCC is not among the versions that this ccprof knows"

struct gcc_reach gcc_reach;

static char host[64];
static const char *why_no_functions;
static const char *why_no_sources;
static const char *why_no_evaluations;
static bool has_lexer;

static const char *const *const *input_names;
static void (*print_version)(FILE *file, const char *indent, bool shows_state);
static abi_any_function *start_unit, *finish_unit;

static const char *argument_after(const char *option) {
    const char *value = NULL;
    for (char *const *at = session_arguments(); *at; at++)
        value = strcmp(*at, option) == 0 ? at[1] : value;
    return value;
}

static bool has_argument(const char *option) {
    char *const *at = session_arguments();
    while (*at && strcmp(*at, option) != 0)
        at++;
    return *at != NULL;
}

/* As in "GNU C++ (Debian 12.2.0-14) version 12.2.0 (x86_64-linux-gnu)". Returns 12, or 0. */
static unsigned read_version(void) {
    char text[256] = "";
    FILE *file = fmemopen(text, sizeof text - 1, "w");
    if (file) {
        print_version(file, "", false);
        fclose(file);
    }
    const char *version = strstr(text, ") version ");
    version = version ? version + strlen(") version ") : "";
    snprintf(host, sizeof host, "GCC %.*s", (int)strcspn(version, " \n"), version);
    gcc_reach.is_link = strncmp(text, "GNU GIMPLE", strlen("GNU GIMPLE")) == 0;
    return (unsigned)take_number(&version);
}

static void end_unit(int status, void *unused) {
    (void)unused;
    struct thread *thread = thread_current();
    /* After a crash, the open scopes say where that was. */
    if (thread && status != INTERNAL_ERROR_STATUS) {
        if (status == 0 && gcc_reach.has_sources && !lexer_has_run())
            unit_note("macros are missing: this GCC has inlined its lexer");
        templates_check();
        while (thread->depth)
            scope_end(thread);
    }
    unit_close(status == 0                       ? UNIT_SUCCEEDED
               : status == INTERNAL_ERROR_STATUS ? UNIT_CRASHED
                                                 : UNIT_FAILED);
}

static void say_what_is_attached(void) {
    if (!why_no_functions && !trees_check_layout())
        why_no_functions = "this GCC's trees are not laid out as its version's are";
    gcc_reach.has_functions = !why_no_functions;
    gcc_reach.has_sources = has_lexer && !why_no_functions && !why_no_sources;
    unit_attached("front end", "redirected");
    unit_attached("optimiser", "redirected");
    unit_attached("code generator", "redirected");
    if (why_no_functions)
        unit_note("it has phases and passes only: %s", why_no_functions);
    else if (why_no_sources)
        unit_note("headers, templates, places and macros are missing: %s", why_no_sources);
    else if (has_lexer)
        unit_attached("source lines", "redirected");
    if (why_no_evaluations)
        unit_note("the functions that constants call are missing: %s", why_no_evaluations);
}

/* A partition's input is a temporary file, such as ccXXXXXX.ltrans0.o. */
static void begin_link_step(struct thread *thread, const char *input) {
    const char *partition = has_argument("-fltrans") ? strstr(basename(input), "ltrans") : NULL;
    if (scope_begin(thread, partition ? TEXT(SCOPE_PARTITION) : TEXT(SCOPE_WHOLE_PROGRAM),
                    CATEGORY_BACKEND))
        scope_add_detail(thread, partition ? (struct text){partition, strcspn(partition, ".")}
                                           : TEXT("wpa"));
}

/* The options have been read by now, and the front end is ready for its input. */
static void begin_unit(void) {
    KEEP_ERRNO;
    const char *input = *input_names ? **input_names : NULL;
    input = input && input[0] && strcmp(input, "-") != 0 ? input : "stdin";
    if (unit_was_opened() || !unit_open(input, UNIT_OPEN))
        return;
    on_exit(end_unit, NULL);
    const char *output = argument_after("-o");
    output = output && strcmp(output, "-") != 0 ? output : NULL;
    if (output)
        unit_set(PROPERTY_OUTPUT, output);
    unit_set(PROPERTY_HOST, host);
    for (char *const *at = session_arguments() + 1; *at; at++)
        unit_set(PROPERTY_ARGUMENT, *at);
    say_what_is_attached();
    struct thread *thread = thread_current();
    if (!thread || !scope_begin(thread, TEXT("ExecuteCompiler"), CATEGORY_COMPILER))
        return;
    scope_add_detail(thread, text_of(input));
    include_name_file(thread, text_of(input));
    if (gcc_reach.is_link)
        begin_link_step(thread, input);
    else if (scope_begin(thread, TEXT("Frontend"), CATEGORY_FRONTEND) && gcc_reach.has_sources)
        lexer_start(thread);
}

static struct abi_result on_start_unit(ABI_ANY_PARAMETERS) {
    struct abi_result result = start_unit(ABI_ANY_ARGUMENTS);
    begin_unit();
    return result;
}

static struct abi_result on_finish_unit(ABI_ANY_PARAMETERS) {
    struct thread *thread = thread_current();
    if (thread && thread->depth == SIDE_DEPTH) {
        scope_end(thread);
        scope_begin(thread, TEXT("Backend"), CATEGORY_BACKEND);
    }
    return finish_unit(ABI_ANY_ARGUMENTS);
}

/* These and the passes' are attached to any version, whose results may not be those below. */
static const struct entry_hook unit_hooks[] = {
    {{"in_fnames"}, .original = (void **)&input_names},
    /* void print_version(FILE *, const char *, bool) */
    {{"_Z13print_versionP8_IO_FILEPKcb"}, .original = (void **)&print_version},
    /* void coverage_init(const char *), which is called with or without coverage */
    {{"_Z13coverage_initPKc"}, on_start_unit, .original = (void **)&start_unit},
    /* void symbol_table::finalize_compilation_unit() */
    {{"_ZN12symbol_table25finalize_compilation_unitEv"},
     on_finish_unit,
     .original = (void **)&finish_unit},
    {.names = {NULL}},
};

#define ATTACH(...) \
    entries_attach((const struct entry_hook *const[]){__VA_ARGS__, NULL}, RTLD_DEFAULT, NULL)

static void attach_all(void) {
    const char *problem = ATTACH(unit_hooks, pass_hooks);
    if (problem) {
        debug("this GCC cannot be redirected: %s", problem);
        return;
    }
    unsigned version = read_version();
    layout = gcc_layout_of(version);
    bool is_checked = version >= GCC_OLDEST_CHECKED && version <= GCC_NEWEST_CHECKED;
    why_no_functions = is_checked ? ATTACH(tree_hooks, function_hooks) : NEWER_THAN_CHECKED;
    passes_watch_helpers(!why_no_functions);
    has_lexer = !why_no_functions && symbols_find(RTLD_DEFAULT, "parse_in");
    gcc_reach.lexes_ahead = has_lexer && !ATTACH(spelling_hooks);
    if (has_lexer)
        why_no_sources = gcc_reach.lexes_ahead
                             ? ATTACH(lexer_hooks, cxx_declaration_hooks, template_hooks)
                             : ATTACH(lexer_hooks, c_declaration_hooks);
    if (gcc_reach.lexes_ahead && !why_no_sources) {
        declarations_follow_parser();
        why_no_evaluations = ATTACH(evaluation_hooks);
    }
}

static bool is_first(const struct loaded_file *file, void *unused) {
    (void)file;
    (void)unused;
    return true;
}

static bool attach(void) {
    struct loaded_file program;
    if (!symbols_search(is_first, NULL, &program) ||
        program.end - program.start < SMALLEST_COMPILER || !libc_can_record_units() ||
        !symbols_find(RTLD_DEFAULT, pass_hooks->names[0]))
        return false;
    if (session_arguments()[0] && !has_argument("-E")) {
        companion_vouch_for(&program); /* Its main has not begun. */
        attach_all();
        companion_vouch_for(NULL);
    }
    return true;
}

const struct host gcc_host = {.attach = attach};
