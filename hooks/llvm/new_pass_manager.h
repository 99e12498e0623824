/* The new pass manager, which runs the optimiser: every pass and analysis, through callbacks of
 * our own. */
#ifndef CCPROF_NEW_PASS_MANAGER_H
#define CCPROF_NEW_PASS_MANAGER_H

#include "hooks/llvm/llvm.h"

extern const struct llvm_hook new_pass_manager_hooks[];

#endif
