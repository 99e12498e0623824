/* LLVM's time-trace API, which carries every scope of the front end and the code generator. While
 * a unit records, the API claims that a profiler runs. The real one still gets every call. */
#ifndef CCPROF_TIME_TRACE_H
#define CCPROF_TIME_TRACE_H

#include "hooks/llvm/llvm.h"
#include "preload/thread.h"

extern const struct llvm_hook time_trace_hooks[];
/* Those that only clang calls, and that can be interposed unless it is static. */
extern const struct llvm_hook time_trace_static_hooks[];

enum trace_reach {
    TRACE_CLANG,
    TRACE_LINKER,
    /* Only while a thread has an `llvm_depth`: the host itself must see no profiler. */
    TRACE_INSIDE_LLVM
};

/* Records this LLVM's scopes whenever a unit is open. Returns NULL, or the reason why not. */
const char *time_trace_attach(const struct llvm *llvm, enum trace_reach reach);

enum trace_reach time_trace_reach(void);
void time_trace_set_reach(enum trace_reach reach);

/* From now on, the optimiser's passes come from LLVM's own handler, as scopes. */
void time_trace_expect_passes(void);

/* Begins a scope as the API would. Fails if recording has stopped. */
bool time_trace_begin_scope(struct thread *thread, struct text name, struct text detail);

#endif
