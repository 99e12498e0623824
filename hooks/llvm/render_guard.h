/* Runs one of clang's detail closures so that it cannot change the compile. -ftime-trace has no
 * such guard, and can:
 * - raise an error, when a location lies in a module whose source has moved, or a function's name
 *   is malformed. The diagnostic is withheld.
 * - exhaust memory or the stack, since a type that is small in the AST can be vast in print. The
 *   printing is abandoned. */
#ifndef CCPROF_RENDER_GUARD_H
#define CCPROF_RENDER_GUARD_H

#include "hooks/llvm/cxx.h"
#include "hooks/llvm/llvm.h"
#include "preload/thread.h"

enum render_outcome {
    RENDER_DONE,
    RENDER_DIAGNOSED, /* There is a result, but it is not to be trusted. */
    RENDER_ABANDONED, /* There is no result, and some memory has leaked. */
};

/* Among LLVM's redirects: the guard against vast names. */
extern const struct llvm_hook render_guard_hooks[];

#define RENDER_GUARD_SYMBOL_COUNT 2
extern const char *const render_guard_symbols[RENDER_GUARD_SYMBOL_COUNT];

/* Installs the guard against diagnostics, once. Returns NULL, or the reason why it could not. */
const char *render_guard_mute(const struct function_extent found[RENDER_GUARD_SYMBOL_COUNT]);

enum render_outcome render_guarded(struct thread *thread, struct cxx_closure closure,
                                   struct cxx_trace_metadata *result);

#endif
