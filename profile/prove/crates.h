/* Compares what cargo builds. Rust's symbols and their order change with any setting, so it can
 * only show that the compiler was given the same, or that it made the very same bytes. */
#ifndef CCPROF_PROVE_CRATES_H
#define CCPROF_PROVE_CRATES_H

#include "profile/prove/examination.h"

/* `changed` has the files that differ. */
void crates_compare(struct examination *examination, const word_list *changed);

#endif
