#include "hooks/llvm/cxx.h"

#include "hooks/abi.h"

void cxx_render(struct cxx_closure closure, struct cxx_trace_metadata *result) {
    result->file.data = result->file.local;
    result->file.size = 0;
    const struct cxx_question *question = closure.captures;
    if (closure.call)
        abi_call_for_result(result, closure.captures, closure.call);
    else
        question->answer(result, question->context);
}

void cxx_release(struct cxx_trace_metadata *result, void (*operator_delete)(void *)) {
    if (result->detail.data != result->detail.local)
        operator_delete(result->detail.data);
    if (result->file.data != result->file.local)
        operator_delete(result->file.data);
}
