/* LLVM's time-trace API, which carries every scope of the front end and the code generator. While
 * a unit records, the API claims that a profiler runs. The real one still gets every call. */
#ifndef CCPROF_TIME_TRACE_H
#define CCPROF_TIME_TRACE_H

#include "hooks/llvm.h"

extern const struct llvm_hook time_trace_hooks[];

enum trace_reach {
    TRACE_EVERYTHING,
    TRACE_CODE_GENERATOR /* Only while a thread is `in_code_generator`. */
};

/* Records this LLVM's scopes whenever a unit is open. Returns NULL, or the reason why not. */
const char *time_trace_attach(const struct llvm *llvm, enum trace_reach reach);

#endif
