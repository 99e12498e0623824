/* A clang that cannot be hooked is given -ftime-trace, and its trace is kept in the unit. The trace
 * goes to a file in memory, so none is left behind, whatever becomes of the process. */
#ifndef CCPROF_HARVEST_H
#define CCPROF_HARVEST_H

#include "hooks/llvm/llvm.h"

/* Call it before main. It fails unless the program is a clang with one source to compile. `library`
 * lies in the file that holds its options. `unknown` is its LLVM, if the version of that is why it
 * cannot be hooked. */
bool harvest_start(const void *program, const void *library, const struct llvm *unknown);

#endif
