/* Clang: each call of ExecuteCompilerInvocation is a unit. Outside that call clang must see no
 * profiler, or it would try to write a trace of its own. */
#ifndef CCPROF_CLANG_H
#define CCPROF_CLANG_H

#include "hooks/llvm/llvm.h"

/* For a program with `llvm` linked into it, before its main. Returns whether it has clang too. */
bool clang_attach_static(struct llvm *llvm, const void *program);

#endif
