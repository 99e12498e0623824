/* What counting mode asks of rustc. */
#ifndef CCPROF_RUSTC_COUNTING_H
#define CCPROF_RUSTC_COUNTING_H

#include "hooks/rustc/arguments.h"

/* Starts rustc again, and so does not return, if its arguments must change. */
void rustc_counting_prepare(const struct rustc_arguments *arguments, const struct crate *crate,
                            const void *driver);

#endif
