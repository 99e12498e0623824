/* The time that rustc takes to prove trait bounds, by item and trait. It has no query for most of
 * that, so the time is otherwise hidden in type checking and borrow checking. */
#ifndef CCPROF_RUSTC_PROOFS_H
#define CCPROF_RUSTC_PROOFS_H

#include "hooks/rustc/calls.h"

#define RUSTC_PROOF_FUNCTION_COUNT 9
extern const char *const rustc_proof_functions[RUSTC_PROOF_FUNCTION_COUNT];

void rustc_proofs_attach(const struct function_extent found[RUSTC_PROOF_FUNCTION_COUNT]);

#endif
