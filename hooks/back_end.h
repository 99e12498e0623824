/* LLVM in a host that runs it on several modules, on threads of its own, and opens no scopes
 * around that. */
#ifndef CCPROF_BACK_END_H
#define CCPROF_BACK_END_H

#include "hooks/llvm.h"
#include "preload/thread.h"

/* Call it while a unit is open, and before the host starts a thread. With `has_own_profiler`, the
 * host may run LLVM's profiler itself. */
void back_end_attach(struct llvm *llvm, bool has_own_profiler);

/* Around a run of the code generator, in any host. If the first returns true, call the second. */
bool back_end_begin_generating(struct thread *thread, const struct llvm *llvm, void *module);
void back_end_end_generating(void);

/* Whether any function has reached the code generator. */
bool back_end_has_generated_code(void);

#endif
