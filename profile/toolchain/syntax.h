/* The options of each family of tools. */
#ifndef CCPROF_TOOLCHAIN_SYNTAX_H
#define CCPROF_TOOLCHAIN_SYNTAX_H

#include "profile/toolchain/argument.h"

/* Shell patterns. A joined value begins at the first wildcard. */
struct option_row {
    enum argument_kind kind;
    const char *const *patterns;
};

struct syntax {
    const struct option_row *options; /* The first that matches counts. Ends with no patterns. */
    /* How many of the words after an option are its values. */
    unsigned (*values_after)(const char *option);
    const char *const *setting_options; /* Those whose values `settings` tells apart; or NULL. */
    const struct option_row *settings;
    bool takes_any_input; /* And not only one with a source's suffix. */
};

extern const struct syntax clang_driver_syntax, clang_step_syntax, gcc_driver_syntax,
    gcc_compiler_syntax, assembler_syntax, linker_syntax, rustc_syntax, cargo_syntax;

#endif
