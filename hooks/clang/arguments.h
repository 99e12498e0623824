/* The arguments of one cc1 invocation. */
#ifndef CCPROF_CLANG_ARGUMENTS_H
#define CCPROF_CLANG_ARGUMENTS_H

#include "preload/base.h"

struct clang_arguments {
    size_t count;
    const char *items[];
};

/* A copy in one block, which the caller frees. NULL if there is no memory. */
struct clang_arguments *clang_arguments_copy(const char *const *items, size_t count);

/* The value after the last `option`, or NULL. Like those below, it accepts NULL arguments. */
const char *clang_arguments_value(const struct clang_arguments *arguments, const char *option);

const char *clang_arguments_input(const struct clang_arguments *arguments);

/* Gives the unit its output and its arguments. Returns the output, or NULL. */
const char *clang_arguments_describe(const struct clang_arguments *arguments);

/* Whether an argument starts with any of the prefixes, which end with NULL. */
bool clang_arguments_have_prefix(const struct clang_arguments *arguments,
                                 const char *const *prefixes);
#define CLANG_HAS_OPTION(arguments, ...) \
    clang_arguments_have_prefix(arguments, (const char *const[]){__VA_ARGS__, NULL})

#endif
