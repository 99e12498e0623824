/* Turns the flat events of a clang trace into a unit: how they nest, which are passes, and which
 * function each works on. */
#ifndef CCPROF_READ_TIME_TRACE_SPANS_H
#define CCPROF_READ_TIME_TRACE_SPANS_H

#include "profile/model/unit.h"
#include "profile/util/memory.h"

struct span {
    const char *name;
    const char *detail;
    const char *file;
    uint32_t line;
    uint32_t tid;
    uint64_t start_ns;
    uint64_t duration_ns;
    size_t order; /* In the file. */
};

typedef VECTOR(struct span) span_list;

/* Reorders the spans. The unit gets its own copies of their strings. */
void time_trace_fill_unit(struct unit *unit, span_list *spans);

/* What a name alone says of a scope; CATEGORY_COUNT if nothing. */
enum category time_trace_category_of(const char *name);

#endif
