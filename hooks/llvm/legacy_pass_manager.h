/* The legacy pass manager, which runs the code generator. Its passes reach us through the
 * time-trace API, from inside LLVM. */
#ifndef CCPROF_LEGACY_PASS_MANAGER_H
#define CCPROF_LEGACY_PASS_MANAGER_H

#include "hooks/llvm/cxx.h"
#include "hooks/llvm/llvm.h"
#include "preload/thread.h"

extern const struct llvm_hook legacy_hooks[];

/* Begins a scope named after the pass, whose name LLVM gives as a closure, or else as text. */
struct scope *legacy_begin_pass(struct thread *thread, const struct llvm *llvm, struct text name,
                                struct cxx_closure closure);

#endif
