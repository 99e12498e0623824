/* What an impl is called, read from its source. rustc could print its types, but only by running
 * queries. */
#ifndef CCPROF_RUSTC_IMPLS_H
#define CCPROF_RUSTC_IMPLS_H

#include "hooks/rustc/spans.h"

#define LONGEST_IMPL_NAME 256

/* `<Type as Trait>`, or `Type`. `macro` generated it, or is NULL. Fails if the source is not as
 * expected. */
bool rustc_impls_name(const struct rust_place *place, const char *macro,
                      char name[LONGEST_IMPL_NAME]);

#endif
