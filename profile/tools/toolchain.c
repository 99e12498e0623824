#include "profile/tools/toolchain.h"

#include "profile/model/arguments.h"
#include "profile/util/paths.h"

static const char *const *const linkers = LIST("ld", "ld.*", "*-ld", "*-ld.*", "ld64*", "lld",
                                               "lld-[0-9]*", "*-lld", "wasm-ld-*", "mold");
static const char *const *const gcc_compilers =
    LIST("cc1", "cc1plus", "cc1obj", "cc1objplus", "f951", "d21", "gnat1", "go1");
static const char *const *const clangs =
    LIST("*clang", "*clang++", "*clang-[0-9]*", "*clang++-[0-9]*");
static const char *const *const caches = LIST("ccache", "sccache", "distcc", "icecc", "buildcache");

const char *toolchain_output_of(const struct process *process) {
    const struct unit_strings *arguments = &process->arguments;
    for (size_t i = arguments->count; i-- > 1;) {
        if (strcmp(arguments->items[i - 1], "-o") == 0)
            return arguments->items[i];
        if (strncmp(arguments->items[i], "--output=", strlen("--output=")) == 0)
            return arguments->items[i] + strlen("--output=");
    }
    return NULL;
}

static const char *find_source(const struct process *process) {
    const char *const *sources =
        LIST("*.[cCiSsmMdfF]", "*.cc", "*.[ch]pp", "*.[ch]xx", "*.c++", "*.ii", "*.mm", "*.h",
             "*.hh", "*.cppm", "*.cu", "*.[fF][0-9]*", "*.for", "*.ad[bs]", "*.go", "*.ll", "*.bc");
    const char *const *take_value =
        LIST("-o", "-include", "-imacros", "-M[FTQ]", "-dumpbase", "-dumpbase-ext", "-dumpdir",
             "-main-file-name", "-dependency-file", "-[IDU]", "-isystem", "-iquote");
    const struct unit_strings *arguments = &process->arguments;
    bool is_gcc = matches_any(process->tool, gcc_compilers);
    for (size_t i = 1; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        /* gcc's driver gives -MD the name of the file to write. */
        if (matches_any(argument, take_value) ||
            (is_gcc && matches_any(argument, LIST("-MD", "-MMD"))))
            i++;
        else if (strcmp(argument, "-") == 0)
            return "stdin";
        else if (argument[0] != '-' && matches_any(argument, sources))
            return argument;
    }
    /* With -x, a source can be called anything. */
    for (size_t i = 1; i + 1 < arguments->count; i++) {
        if (matches_any(arguments->items[i], LIST("-dumpbase", "-main-file-name")))
            return arguments->items[i + 1];
    }
    return NULL;
}

bool toolchain_is_linker(const struct process *process) {
    return matches_any(process->tool, linkers) && !strstr(process->tool, ".so");
}

static const char *link_output(const struct process *linker) {
    /* A long command line goes into a response file, but the driver's may still show. */
    const char *output = NULL;
    const struct process *process = linker;
    for (int level = 0; process && !output && level < 3; level++, process = process->parent)
        output = toolchain_output_of(process);
    for (size_t i = 1; !output && i < linker->arguments.count; i++) {
        const char *argument = linker->arguments.items[i];
        if (matches_any(argument, LIST("-o?*")) &&
            !matches_any(argument, LIST("-oformat*", "-omagic", "-opt*", "-orphan*")))
            output = argument + strlen("-o");
    }
    return output ? output : "a.out";
}

static bool find_link(const struct process *process, struct outside_job *job) {
    const struct unit_strings *arguments = &process->arguments;
    bool has_input = false;
    for (size_t i = 1; i < arguments->count; i++)
        has_input |= arguments->items[i][0] != '-';
    if (!has_input || arguments_have(arguments, "--version") ||
        arguments_have(arguments, "--help") ||
        (process->parent && toolchain_is_linker(process->parent)))
        return false;
    const char *output = link_output(process);
    *job = (struct outside_job){
        .kind = UNIT_LINK, .name = output, .output = output, .tool = process->tool};
    return true;
}

/* It is the driver's next step, except that with -pipe it may be the first to start. */
static struct process *find_assembler(const struct process *compiler) {
    const char *const *assemblers = LIST("as", "*-as");
    struct process *previous = compiler->previous_sibling;
    if (previous && previous->end_epoch_ns > compiler->start_epoch_ns &&
        matches_any(previous->tool, assemblers))
        return previous;
    struct process *next = compiler->next_sibling;
    return next && matches_any(next->tool, assemblers) ? next : NULL;
}

static bool find_gcc_compile(const struct process *process, struct outside_job *job) {
    const char *source = find_source(process);
    const struct process *driver = process->parent ? process->parent : process;
    struct process *assembler = find_assembler(process);
    const char *output = toolchain_output_of(assembler ? assembler : process);
    *job = (struct outside_job){.kind = UNIT_COMPILE,
                                .name = source,
                                .output = output ? output : "",
                                .tool = driver->tool,
                                .assembler = assembler};
    return source != NULL;
}

/* A clang that left no unit file assembles, or has LLVM linked in, where no hook can reach. */
static bool find_clang_compile(const struct process *process, struct outside_job *job) {
    const struct unit_strings *arguments = &process->arguments;
    bool compiles = arguments_have(arguments, "-c") || arguments_have(arguments, "-S") ||
                    arguments_have(arguments, "-cc1") || arguments_have(arguments, "-cc1as");
    const char *source = compiles ? find_source(process) : NULL;
    if (!source || arguments_have(arguments, "-###") || process->first_child ||
        process->status == STATUS_FAILED)
        return false;
    const char *output = toolchain_output_of(process);
    *job = (struct outside_job){
        .kind = UNIT_COMPILE,
        .name = source,
        .output = output ? output : "",
        .tool = process->tool,
        .is_unseen_clang = !matches_any(source, LIST("*.[sS]")) && process->has_ended,
    };
    return true;
}

bool toolchain_find_job(const struct process *process, struct outside_job *job) {
    if (toolchain_is_linker(process))
        return find_link(process, job);
    if (matches_any(process->tool, gcc_compilers))
        return find_gcc_compile(process, job);
    return matches_any(process->program[0] ? path_last(process->program) : process->tool, clangs) &&
           find_clang_compile(process, job);
}

bool toolchain_is_probe(const char *folder, const char *name, const char *output,
                        const struct unit_strings *arguments) {
    const char *const *places = LIST("*/CMakeFiles/CMakeScratch/*", "*/CMakeFiles/CMakeTmp/*",
                                     "*/CMakeFiles/*/CompilerId*", "*/meson-private/*");
    AUTO_FREE char *source = path_resolve(folder, name);
    AUTO_FREE char *result = path_resolve(folder, output[0] ? output : name);
    return arguments_have(arguments, "-E") || arguments_have(arguments, "-Eonly") ||
           matches_any(source, places) || matches_any(result, places) ||
           matches_any(path_last(name),
                       LIST("conftest", "conftest[.0-9]*", "flag_check", "flag_check.c*")) ||
           strcmp(name, "/dev/null") == 0 ||
           (strcmp(name, "stdin") == 0 && strcmp(output, "/dev/null") == 0);
}

const struct process *toolchain_driver_of(const struct process *process) {
    bool is_step = arguments_have(&process->arguments, "-cc1") ||
                   arguments_have(&process->arguments, "-cc1as") ||
                   matches_any(process->tool, gcc_compilers);
    bool has_driver =
        process->parent && (!matches_any(process->tool, clangs) ||
                            matches_any(process->parent->tool, LIST("*clang*", "cc", "c++")));
    return is_step && has_driver ? process->parent : process;
}

const char *toolchain_cached_source(const struct process *process) {
    if (!matches_any(toolchain_tool_name(process), caches))
        return NULL;
    for (size_t i = 1; i < process->arguments.count; i++) {
        if (strcmp(process->arguments.items[i - 1], "--crate-name") == 0)
            return process->arguments.items[i];
    }
    return find_source(process);
}

const char *toolchain_linked_into(const struct process *process) {
    /* The driver's last step is the link, which gcc runs through collect2. */
    const struct process *last = toolchain_driver_of(process)->last_child;
    if (last && (toolchain_is_linker(last) || strcmp(last->tool, "collect2") == 0))
        return link_output(last);
    return NULL;
}

const char *toolchain_tool_name(const struct process *process) {
    const char *program = path_last(process->program);
    return matches_any(program, caches) ? program : process->tool;
}
