/* The calls of functions that must be inlined. The optimiser leaves no trace of them, and their
 * cost shows only in their callers. */
#ifndef CCPROF_LLVM_FORCED_CALLS_H
#define CCPROF_LLVM_FORCED_CALLS_H

#include "hooks/llvm/llvm.h"
#include "preload/thread.h"

/* For a host with one module: the next pass on a module is its first. */
extern bool llvm_forced_calls_are_due;

/* Also records the sizes of the callers and the callees. The module must not have been optimised.
 */
void llvm_forced_calls_record(struct thread *thread, const struct llvm *llvm, void *module);

#endif
