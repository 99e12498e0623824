/* What readers know of one program of a build. */
#ifndef CCPROF_TOOLCHAIN_TOOL_H
#define CCPROF_TOOLCHAIN_TOOL_H

#include "profile/toolchain/compilers.h"
#include "profile/toolchain/syntax.h"
#include "profile/util/string_list.h"

enum tool_role {
    ROLE_OTHER,
    ROLE_SHELL,
    ROLE_INTERPRETER,
    ROLE_CONFIGURER, /* CMake and Meson. */
    ROLE_BUILD_TOOL,
    ROLE_ARCHIVER,
    ROLE_RUSTC,
    ROLE_LINK_TIME_DRIVER, /* It compiles for a link. */
    /* These work on C and its like. */
    ROLE_CACHE,  /* Or anything else that stands before a compiler, such as distcc. */
    ROLE_DRIVER, /* It runs steps. Clang's can be its own only step. */
    ROLE_COMPILER,
    ROLE_ASSEMBLER,
    ROLE_LINKER,
};

/* A program as a recording knows it. */
struct program {
    const char *name;  /* As it was called, without folders. */
    const char *path;  /* Its real one, or empty. */
    const char *holds; /* One of the PROGRAM_ names, or empty. */
    struct string_list words;
};

struct tool {
    enum tool_role role;
    const char *const *names; /* Shell patterns; or NULL if it goes by `is`. */
    bool (*is)(const struct program *program);
    const struct syntax *syntax;     /* NULL if its options are not known. */
    const struct compiler *compiler; /* NULL unless it is part of one. */
    /* If a compile by it should have left its inside, the likeliest reason why one has not. */
    const char *if_unseen;
    bool is_only_run_by_driver;
    bool starts_links;    /* It stands between a driver and the linker. */
    bool is_remote;       /* A cache that caches nothing, and compiles elsewhere. */
    bool has_server;      /* A cache whose compiles are no children of its client. */
    bool is_fast;         /* Of a linker. */
    bool has_exact_order; /* A build tool whose commands show all that each waits for. */
    bool has_subcommands;
    bool reads_no_files; /* It only uses the names that it is given. */
};

#endif
