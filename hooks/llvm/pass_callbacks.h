/* The layout of llvm::PassInstrumentationCallbacks, and the check that guards it. */
#ifndef CCPROF_PASS_CALLBACKS_H
#define CCPROF_PASS_CALLBACKS_H

#include "hooks/llvm/llvm.h"

/* `context` points at the word given to pass_callbacks_add, and `any` is the llvm::Any with the IR
 * unit, except after an invalidation. */
typedef void pass_callback(void *const *context, struct text name, const void *any);

/* LLVM keeps pointers to these, so they must be static. */
struct pass_callbacks {
    _Alignas(8) pass_callback *before_pass;
    _Alignas(8) pass_callback *before_analysis;
    _Alignas(8) pass_callback *after_pass;
    _Alignas(8) pass_callback *after_invalidation;
    _Alignas(8) pass_callback *after_analysis;
};

/* Adds ours to the callbacks that StandardInstrumentations has just filled, outside all others.
 * Returns NULL, or the reason why it changed nothing. */
const char *pass_callbacks_add(void *instrumentation, const struct llvm *llvm,
                               const struct pass_callbacks *callbacks, void *context);

#endif
