/* The IR in a reproducer. */
#ifndef CCPROF_REPRODUCE_IR_H
#define CCPROF_REPRODUCE_IR_H

#include "profile/reproduce/reproducer.h"

/* Whether the subject may lie in LLVM. */
bool ir_is_wanted(const struct reproducer *self);

/* Takes the module's IR from before the optimiser, and leaves in the folder the subject's function,
 * where that can be cut out, or else all of it. `llvm` is the version, as in "19". */
void ir_keep(struct reproducer *self, const char *module, const char *llvm);

#endif
