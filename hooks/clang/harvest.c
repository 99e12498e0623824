#include "hooks/clang/harvest.h"

#include "hooks/clang/arguments.h"
#include "hooks/roles.h"
#include "include/clang_options.h"
#include "preload/companion.h"
#include "preload/files.h"
#include "preload/libc.h"
#include "preload/patterns.h"
#include "preload/session.h"
#include "preload/settings.h"
#include "preload/unit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_ADDED 6

static char **changed_arguments;
static int changed_count;
static int trace_fd;

static bool has_match(const struct clang_arguments *arguments, const char *const *patterns) {
    for (size_t i = 1; i < arguments->count; i++) {
        if (matches_any(arguments->items[i], patterns))
            return true;
    }
    return false;
}

#define HAS(arguments, ...) has_match(arguments, LIST(__VA_ARGS__))

static bool is_cc1(const struct clang_arguments *arguments) {
    return arguments->count > 1 && strcmp(arguments->items[1], "-cc1") == 0;
}

/* With more to do, the driver starts a cc1 for each step, and those come here themselves. */
static const char *only_source(const struct clang_arguments *arguments) {
    if (!roles_is_own(PROGRAM_CLANG) || MATCHES(arguments->items[0], "*-cl", "*-cl[.-]*") ||
        !HAS(arguments, "-c", "-S", "-fsyntax-only") ||
        HAS(arguments, "-fno-integrated-cc1", "-*no-integrated-as", "--driver-mode=cl",
            "-save-temps*", "--", "-E", "-M", "-MM", "-###", "-cc1*"))
        return NULL;
    const char *source = NULL;
    for (size_t i = 1; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        bool is_input = argument[0] != '-' && argument[0] != '@';
        if (is_input && source)
            return NULL;
        if (is_input)
            source = argument;
        i += clang_values_after(argument);
    }
    return source && MATCHES(source, "*.[cCm]", "*.cc", "*.cpp", "*.cxx", "*.c++", "*.mm") ? source
                                                                                           : NULL;
}

/* Clang's profiler has harms of its own, and a command line can end up in the output. */
static const char *find_risk(const struct clang_arguments *arguments) {
    if (HAS(arguments, "-ftime-trace*"))
        return "it writes a trace of its own";
    if (HAS(arguments, "@*", "--config*"))
        return "some of its arguments are in a file";
    if (HAS(arguments, "-v", "--verbose", "-[fg]record-*", "-gcodeview*", "-fembed-bitcode*",
            "-MJ*", "-gen-*", "-round-trip-args", "-fproc-stat*") ||
        getenv("CC_PRINT_OPTIONS") || getenv("RC_DEBUG_OPTIONS") || getenv("CCC_OVERRIDE_OPTIONS"))
        return "its command line would show in its output";
    if (HAS(arguments, "-fmodule*", "-fprebuilt-module*", "-fno-validate-pch", "-print-stats",
            "-stats-file*", "-save-stats*"))
        return "that could change what it reports of modules or statistics";
    /* The driver turns -include into -include-pch if it finds one. */
    if (HAS(arguments, "-include-pch", "pcm", "*.pcm") ||
        (!is_cc1(arguments) && HAS(arguments, "-include*", "--include", "--include=*")))
        return "that can crash it on a module or a precompiled header";
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) < 0 || limit.rlim_cur != RLIM_INFINITY
               ? "the size of its files is limited"
               : NULL;
}

static void end_unit(int status, void *unused) {
    (void)unused;
    struct text trace = changed_arguments ? file_map(trace_fd) : TEXT("");
    if (trace.size && trace.size < RECORD_MAX_SIZE / 2)
        unit_set_text(PROPERTY_HARVEST, trace);
    else if (changed_arguments && status == 0)
        unit_note("has times only: its own profiler left %s",
                  trace.size ? "too large a trace" : "no trace");
    unit_close(status == 0 ? UNIT_SUCCEEDED : UNIT_FAILED);
}

static const char *add_arguments(const struct clang_arguments *arguments) {
    static char output[64];
    static char granularity[64];
    int fd = (int)syscall(SYS_memfd_create, "trace", MFD_CLOEXEC);
    trace_fd = fd < 0 ? fd : fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (fd >= 0)
        close(fd);
    snprintf(output, sizeof output, "-ftime-trace=/proc/self/fd/%d", trace_fd);
    snprintf(granularity, sizeof granularity, "-ftime-trace-granularity=%" PRIu64,
             settings()->granularity_ns / 1000);
    char **all = trace_fd < 0 || access(strchr(output, '/'), W_OK) < 0
                     ? NULL
                     : calloc(arguments->count + MOST_ADDED + 2, sizeof *all);
    if (!all)
        return "there is no file in memory for its trace";
    char *const for_cc1[] = {output, granularity, NULL};
    char *const for_driver[] = {
        "--start-no-unused-arguments", "-Xclang", output, "-Xclang", granularity,
        "--end-no-unused-arguments",   NULL};
    /* They go first, since the last argument may be an option that lacks its value. */
    size_t first = (size_t)1 + is_cc1(arguments) + roles_own().has_subcommand;
    memcpy(all, session_arguments(), first * sizeof *all);
    changed_count = (int)first;
    for (char *const *added = is_cc1(arguments) ? for_cc1 : for_driver; *added; added++)
        all[changed_count++] = *added;
    for (size_t i = first; session_arguments()[i]; i++)
        all[changed_count++] = session_arguments()[i];
    changed_arguments = all;
    return NULL;
}

/* The option takes a path from clang 16 on. */
static bool takes_the_option(const void *program, const void *library) {
    const char *problem;
    const struct companion *companion = companion_load(&problem);
    return companion && companion->has_text(library, "ftime-trace=") &&
           companion->has_text(program, "ExecuteCompiler");
}

bool harvest_start(const void *program, const void *library, const struct llvm *unknown) {
    char *const *given = session_arguments() + roles_own().has_subcommand;
    size_t count = 0;
    while (given[count])
        count++;
    struct clang_arguments *arguments = clang_arguments_copy((const char *const *)given, count);
    const char *source = !arguments          ? NULL
                         : is_cc1(arguments) ? clang_arguments_input(arguments)
                                             : only_source(arguments);
    bool has_option = source && takes_the_option(program, library);
    bool has_begun = source && (has_option || unknown) && unit_open(source, UNIT_OPEN);
    if (has_begun) {
        on_exit(end_unit, NULL);
        clang_arguments_describe(arguments);
        const char *problem = has_option ? find_risk(arguments) : "it takes no path for that";
        problem = problem ? problem : add_arguments(arguments);
        if (unknown)
            llvm_describe(unknown);
        if (problem)
            unit_note("has times only: %s is not given -ftime-trace, since %s",
                      unknown ? LLVM_IS_UNKNOWN ", and its clang" : "this clang is static, and",
                      problem);
        else if (unknown)
            unit_note("has only what -ftime-trace shows: %s", LLVM_IS_UNKNOWN);
        for (const char *const *part = LIST("front end", "optimiser", "code generator");
             !problem && *part; part++)
            unit_attached(*part, "harvested");
    }
    free(arguments);
    return has_begun;
}

typedef int program_main(int, char **, char **);

/* The only place where a program's arguments can grow. */
EXPORT int __libc_start_main(program_main *main, int count, char **arguments, void *initialise,
                             void *finish, void *unload, void *stack_end);
int __libc_start_main(program_main *main, int count, char **arguments, void *initialise,
                      void *finish, void *unload, void *stack_end) {
    return LIBC(__libc_start_main)(main, changed_arguments ? changed_count : count,
                                   changed_arguments ? changed_arguments : arguments, initialise,
                                   finish, unload, stack_end);
}
