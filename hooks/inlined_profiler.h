/* The code generator's scopes in an LLVM that was built with LTO, where the time-trace API is
 * inlined into its callers. They still call the real profiler's own functions if there is one. So
 * one is started for as long as the code generator runs, and those functions are redirected. */
#ifndef CCPROF_INLINED_PROFILER_H
#define CCPROF_INLINED_PROFILER_H

#include "hooks/llvm.h"

/* Fails if this LLVM has no such functions, or if they do not behave as expected. */
bool inlined_profiler_attach(const struct llvm *llvm);

/* For the calling thread, which must have no profiler of the host's. */
void inlined_profiler_start(void);
void inlined_profiler_stop(void);

#endif
