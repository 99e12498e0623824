/* Compares what cargo builds. Rust's symbols and their order change with any setting, so it can
 * only show that the compiler was given the same, or that it made the very same bytes. */
#ifndef CCPROF_PROVE_CRATES_H
#define CCPROF_PROVE_CRATES_H

#include "profile/prove/examination.h"

void crates_compare(struct examination *examination);

#endif
