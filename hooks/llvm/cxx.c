#include "hooks/llvm/cxx.h"

void cxx_render(struct cxx_closure closure, struct cxx_trace_metadata *result) {
    result->file.data = result->file.local;
    result->file.size = 0;
    /* A short string points into itself, so it must be built in place, and C cannot ask for that:
     * the result's address is passed by hand. */
#if defined(__aarch64__)
    register void *captures __asm__("x0") = closure.captures;
    register void *address __asm__("x8") = result;
    __asm__ volatile("blr %2"
                     : "+r"(captures), "+r"(address)
                     : "r"(closure.call)
                     : "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x9", "x10", "x11", "x12", "x13",
                       "x14", "x15", "x16", "x17", "x18", "x30", "cc", "memory");
#else
    ((void (*)(void *, void *))closure.call)(result, closure.captures);
#endif
}

void cxx_release(struct cxx_trace_metadata *result, void (*operator_delete)(void *)) {
    if (result->detail.data != result->detail.local)
        operator_delete(result->detail.data);
    if (result->file.data != result->file.local)
        operator_delete(result->file.data);
}
