/* A header's `static const std::string` looks like a variable in assembly, but sources can share
 * it. */
#ifndef CCPROF_TUNE_CONSTANTS_H
#define CCPROF_TUNE_CONSTANTS_H

#include "profile/tune/tune.h"

/* Asks the compiler which of the variables that several of the sources have are constants, and
 * changes their prints. Only those are asked about that call none of the user's code as they start.
 */
void constants_find(struct tune *tune, const source_list *sources);

#endif
