/* The kinds of thing that a command line says. */
#ifndef CCPROF_TOOLCHAIN_ARGUMENT_H
#define CCPROF_TOOLCHAIN_ARGUMENT_H

#include <stdbool.h>
#include <stddef.h>

enum argument_kind {
    ARGUMENT_OPERAND,
    ARGUMENT_RESPONSE_FILE, /* One that the recording does not have. */
    ARGUMENT_OTHER,
    /* What it is to do. */
    ARGUMENT_QUERY, /* Such as --version. */
    ARGUMENT_PREPROCESS_ONLY,
    ARGUMENT_ASSEMBLY_ONLY,
    ARGUMENT_COMPILE_ONLY,
    ARGUMENT_EMIT,
    ARGUMENT_CRATE_TYPE,
    ARGUMENT_LANGUAGE,
    /* What it writes. */
    ARGUMENT_OUTPUT,
    ARGUMENT_PRECOMPILED_OUTPUT,
    ARGUMENT_OUTPUT_FOLDER,
    ARGUMENT_DEPENDENCY_FILE,
    ARGUMENT_SIDE_OUTPUT,
    ARGUMENT_INCREMENTAL,
    ARGUMENT_NAMING, /* Of symbols, files and paths in the output. */
    ARGUMENT_CRATE_NAME,
    /* What it reads. */
    ARGUMENT_MACRO,
    ARGUMENT_CONFIGURATION, /* Rust's cfg. */
    ARGUMENT_STANDARD,
    ARGUMENT_FORCED_INCLUDE,
    ARGUMENT_PRECOMPILED,
    ARGUMENT_INCLUDE_FOLDER,
    ARGUMENT_SYSTEM_FOLDER,
    ARGUMENT_BUILT_IN_FOLDER,
    ARGUMENT_ROOT_FOLDER,
    ARGUMENT_MODULES,
    ARGUMENT_CRATE,
    ARGUMENT_LIBRARY,
    ARGUMENT_LIBRARY_FOLDER,
    /* What it says. */
    ARGUMENT_WARNING,
    ARGUMENT_CAP_LINTS, /* Cargo gives it to each crate that is not the user's. */
    ARGUMENT_DISPLAY,
    /* What code it makes. */
    ARGUMENT_OPTIMISATION,
    ARGUMENT_DEBUG,
    ARGUMENT_LINK_TIME,
    ARGUMENT_SANITIZER,
    ARGUMENT_INSTRUMENTATION,
    ARGUMENT_LINKING,
    ARGUMENT_LINKER,
    /* Cargo's. */
    ARGUMENT_PROFILE,
    ARGUMENT_RELEASE,
    ARGUMENT_MANIFEST,
    ARGUMENT_NETWORK,
    ARGUMENT_PASSED_ON, /* `--`, with all that follows. */
    ARGUMENT_KIND_COUNT
};

/* An option with its values, or an operand. */
struct argument {
    enum argument_kind kind;
    const char *const *words;
    size_t count;
    const char *value; /* Joined to the option or after it; or the operand; or empty. */
    bool is_setting;   /* One of rustc's `-C NAME=VALUE`, whose value has the name too. */
};

#endif
