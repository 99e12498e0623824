/* The C++ layouts that cross the hooks, for the Itanium ABI and libstdc++. The mangled name of
 * each function that uses them spells out these types, so a host with others never calls us. */
#ifndef CCPROF_CXX_H
#define CCPROF_CXX_H

#include "preload/base.h"

/* std::__cxx11::basic_string<char> */
struct cxx_string {
    char *data; /* Points at `local` while the string is short. */
    size_t size;
    char local[16];
};

/* llvm::TimeTraceMetadata */
struct cxx_trace_metadata {
    struct cxx_string detail;
    struct cxx_string file;
    int line;
    void *spare[16]; /* For fields that a later LLVM adds. */
};

/* llvm::function_ref<std::string()> or <TimeTraceMetadata()>. `call` returns its result in memory;
 * cxx_render knows how. */
struct cxx_closure {
    void (*call)(void);
    void *captures;
};

/* The captures of a closure with no `call`: a function of our own. */
struct cxx_question {
    void (*answer)(struct cxx_trace_metadata *result, void *context);
    void *context;
};

/* Calls the closure. One that returns a std::string fills `detail` alone. */
void cxx_render(struct cxx_closure closure, struct cxx_trace_metadata *result);

/* Frees a result, with the host's operator delete. */
void cxx_release(struct cxx_trace_metadata *result, void (*operator_delete)(void *));

/* Whether a captured address is of a local variable, which lies in the closure's own frame. */
static inline bool cxx_is_local(struct cxx_closure closure, const void *captured) {
    const uintptr_t frame_reach = 4096;
    return (uintptr_t)captured - (uintptr_t)closure.captures + frame_reach < 2 * frame_reach;
}

static inline struct text cxx_text(const struct cxx_string *string) {
    return (struct text){string->data, string->size};
}

#endif
