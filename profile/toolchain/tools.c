#include "profile/toolchain/tools.h"

#include "include/process_format.h"
#include "include/tool_names.h"
#include "profile/toolchain/syntax.h"
#include "profile/util/memory.h"
#include "profile/util/paths.h"

#define UNSEEN_CLANG "is LLVM linked into it?"

/* A cache can pose as the compiler. */
static bool is_called(const struct program *program, const char *const *names) {
    return matches_any(program->holds, names) || matches_any(program->name, names) ||
           matches_any(path_last(program->path), names);
}

static bool is_sccache(const struct program *program) {
    return is_called(program, LIST(PROGRAM_SCCACHE));
}

static bool is_sccache_of_crate(const struct program *program) {
    return is_sccache(program) && string_list_has(&program->words, "--crate-name");
}

static bool is_cache(const struct program *program) {
    return is_called(program, LIST(PROGRAM_CCACHE, "buildcache"));
}

static bool is_distributor(const struct program *program) {
    return is_called(program, LIST("distcc", "icecc"));
}

static bool is_fast_linker(const struct program *program) {
    return strcmp(program->holds, PROGRAM_LLD) == 0 ||
           (MATCHES(program->name, LLD_NAMES, "mold", "*ld.mold") && !strstr(program->name, ".so"));
}

static bool is_linker(const struct program *program) {
    return MATCHES(program->name, LINKER_NAMES) && !strstr(program->name, ".so");
}

static bool is_clang_step(const struct program *program) {
    return program->words.count > 1 &&
           MATCHES(program->words.items[program->words.items[0][0] != '-'], "-cc1", "-cc1as");
}

/* Only a program that was looked into says what it holds. */
static bool is_clang(const struct program *program) {
    return strcmp(program->holds, PROGRAM_CLANG) == 0 ||
           MATCHES(program->path[0] ? path_last(program->path) : program->name, "*clang",
                   "*clang++", "*clang-[0-9]*", "*clang++-[0-9]*");
}

/* The driver gives both of these to the compiler of any language. */
static bool is_gcc_compiler(const struct program *program) {
    return MATCHES(program->name, GCC_COMPILER_NAMES) ||
           (string_list_has(&program->words, "-quiet") &&
            string_list_has(&program->words, "-dumpbase"));
}

static bool is_assembler(const struct program *program) {
    return MATCHES(program->name, ASSEMBLER_NAMES) && !MATCHES(program->name, "llvm-as");
}

/* It may be one of LLVM's own tools, or hold clang. */
const struct tool other_tool = {ROLE_OTHER, .syntax = &clang_driver_syntax};
const struct tool clang_tool = {
    ROLE_DRIVER, NULL, is_clang, &clang_driver_syntax, &clang_compiler, .if_unseen = UNSEEN_CLANG};
const struct tool gcc_tool = {ROLE_DRIVER, LIST(GCC_NAMES), .syntax = &gcc_driver_syntax,
                              &gcc_compiler};
const struct tool rustc_tool = {ROLE_RUSTC, LIST("rustc", "rustdoc", "clippy-driver"),
                                .syntax = &rustc_syntax, &rust_compiler};
const struct tool cargo_tool = {ROLE_BUILD_TOOL, LIST("cargo"), .syntax = &cargo_syntax,
                                .has_exact_order = true, .has_subcommands = true};

#define ROW(...) (&(const struct tool){__VA_ARGS__})

/* The first that matches counts: a cache can have a compiler's name, and a step its driver's. */
static const struct tool *const tools[] = {
    ROW(ROLE_CACHE, .is = is_sccache_of_crate, &rustc_syntax, .has_server = true),
    ROW(ROLE_CACHE, .is = is_sccache, &clang_driver_syntax, .has_server = true),
    ROW(ROLE_CACHE, .is = is_cache, &clang_driver_syntax),
    ROW(ROLE_CACHE, .is = is_distributor, &clang_driver_syntax, .is_remote = true),
    ROW(ROLE_LINKER, .is = is_fast_linker, &linker_syntax, .is_fast = true),
    ROW(ROLE_LINKER, .is = is_linker, &linker_syntax),
    ROW(ROLE_COMPILER, .is = is_clang_step, &clang_step_syntax, &clang_compiler,
        .if_unseen = UNSEEN_CLANG),
    &clang_tool,
    ROW(ROLE_COMPILER, .is = is_gcc_compiler, &gcc_compiler_syntax, &gcc_compiler,
        "was it built without support for plugins, or recorded by an older ccprof?",
        .is_only_run_by_driver = true),
    ROW(ROLE_ASSEMBLER, .is = is_assembler, &assembler_syntax),
    ROW(ROLE_ARCHIVER, .names = LIST(ARCHIVER_NAMES, "*ranlib*")),
    ROW(ROLE_DRIVER, LIST("collect2"), .syntax = &linker_syntax, .starts_links = true),
    &gcc_tool,
    ROW(ROLE_LINK_TIME_DRIVER, .names = LIST("lto-wrapper")),
    &rustc_tool,
    &cargo_tool,
    ROW(ROLE_BUILD_TOOL, .names = LIST("make", "gmake", "ninja", "ninja-build", "samu", "scons",
                                       "bazel*", "buck2*")),
    ROW(ROLE_CONFIGURER, LIST("cmake", "meson"), .has_subcommands = true),
    ROW(ROLE_SHELL, .names = LIST("sh", "bash", "dash", "zsh")),
    ROW(ROLE_INTERPRETER, .names = LIST("python*", "perl*", "ruby*", "node")),
    ROW(ROLE_OTHER, LIST("echo", "test", "rm", "mkdir", "dirname", "basename"),
        .syntax = &clang_driver_syntax, .reads_no_files = true),
};

const struct tool *tool_recognise(const struct program *program) {
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (tools[i]->names ? matches_any(program->name, tools[i]->names) : tools[i]->is(program))
            return tools[i];
    }
    return &other_tool;
}
