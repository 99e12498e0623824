/* The IR in a reproducer. */
#ifndef CCPROF_REPRODUCE_IR_H
#define CCPROF_REPRODUCE_IR_H

#include "profile/reproduce/reproducer.h"

/* Whether the subject may lie in LLVM. */
bool ir_is_wanted(const struct reproducer *self);

/* Takes the module's IR from before the optimiser, and leaves in the folder the subject's function,
 * where that can be cut out, or else all of it. LLVM's version follows `version_label` in the
 * compiler's. */
void ir_keep(struct reproducer *self, const char *module, const char *version_label);

#endif
