/* The code generator's scopes in an LLVM that was built with LTO, where the time-trace API is
 * inlined into its callers. They still call the real profiler's own functions if there is one. So
 * one is started for as long as LLVM works, and those functions are redirected. */
#ifndef CCPROF_INLINED_PROFILER_H
#define CCPROF_INLINED_PROFILER_H

#include "hooks/llvm/llvm.h"
#include "preload/thread.h"

/* Fails if this LLVM has no such functions, or if they do not behave as expected. */
bool inlined_profiler_attach(const struct llvm *llvm);

/* For the calling thread. They leave a profiler of the host's alone. */
void inlined_profiler_start(struct thread *thread);
void inlined_profiler_stop(struct thread *thread);

#endif
