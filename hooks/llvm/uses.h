/* Which function of a module refers to which. These are the edges by which rustc found the
 * instances that it compiles, and reading them here needs none of its layouts. */
#ifndef CCPROF_LLVM_USES_H
#define CCPROF_LLVM_USES_H

#include "hooks/llvm/llvm.h"
#include "preload/thread.h"

extern bool llvm_uses_are_wanted;

/* The module must not have been optimised. */
void llvm_uses_record(struct thread *thread, const struct llvm *llvm, void *module);

#endif
