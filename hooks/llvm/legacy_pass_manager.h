/* The legacy pass manager, which runs the code generator.  */
#ifndef CCPROF_LEGACY_PASS_MANAGER_H
#define CCPROF_LEGACY_PASS_MANAGER_H

#include "hooks/llvm/llvm.h"

extern const struct llvm_hook legacy_hooks[];

#endif
