/* What counting mode asks of clang. */
#ifndef CCPROF_CLANG_COUNTING_H
#define CCPROF_CLANG_COUNTING_H

#include "hooks/clang/arguments.h"

#define COUNTING_MOST_ARGUMENTS 2

/* Returns NULL, or arguments to add to those of cc1, which end with NULL. */
const char *const *clang_counting_prepare(const struct clang_arguments *arguments,
                                          const void *clang_code);

#endif
