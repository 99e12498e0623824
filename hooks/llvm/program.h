/* Any program with LLVM in it that is neither clang nor rustc: linkers, opt, llc, other compilers,
 * and JITs. It is a unit from the moment that LLVM first works, and lld from its start. */
#ifndef CCPROF_LLVM_PROGRAM_H
#define CCPROF_LLVM_PROGRAM_H

#include "hooks/llvm/llvm.h"

/* No other thread may be in this LLVM. */
void llvm_program_attach(struct llvm *llvm);

#endif
