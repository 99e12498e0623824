/* Counting mode's part in a compiler: counters go into each module just before it is optimised.
 * They need source locations, so the compiler is asked for line tables, which are then removed. */
#ifndef CCPROF_COUNTING_H
#define CCPROF_COUNTING_H

#include "hooks/clang/arguments.h"
#include "hooks/rustc/arguments.h"

#define COUNTING_MOST_ARGUMENTS 2

/* Returns NULL, or arguments to add to those of cc1, which end with NULL. */
const char *const *counting_prepare_clang(const struct clang_arguments *arguments,
                                          const void *clang_code);

/* Starts rustc again, and so does not return, if its arguments must change. */
void counting_prepare_rustc(const struct rustc_arguments *arguments, const struct crate *crate,
                            const void *driver);

/* Tells the unit, which has just been opened, if it has no use for counters or cannot have them. */
void counting_describe(void);

/* Does nothing unless the compile is to be counted. */
void counting_add_to(void *module);

#endif
