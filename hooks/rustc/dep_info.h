/* The file in which rustc lists a crate's sources. It stands for the crate's outputs, which cargo
 * removes before it compiles again. */
#ifndef CCPROF_RUSTC_DEP_INFO_H
#define CCPROF_RUSTC_DEP_INFO_H

#include "hooks/rustc/arguments.h"

/* Logs the state of the last compile's, the variables in it that have changed, and cargo's
 * fingerprint of that compile. */
void rustc_dep_info_before(const struct crate *crate);

/* Gives the unit the sources in this compile's. */
void rustc_dep_info_after(void);

#endif
