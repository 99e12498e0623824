/* Times that belong to a place in the source. They are no scopes: one can begin or end inside a
 * scope, and none adds work. */
#ifndef CCPROF_SPANS_H
#define CCPROF_SPANS_H

#include "preload/thread.h"

static inline bool span_is_kept(const struct thread *thread, struct moment start,
                                struct moment end) {
    return moments_apart(start, end) >= thread->granularity_ns;
}

static inline void span_set_times(struct span_record *span, struct moment start,
                                  struct moment end) {
    span->start_ns = start.time_ns;
    span->duration_ns = end.time_ns - start.time_ns;
    span->stalled_ns = end.stalled_ns - start.stalled_ns;
}

/* Takes all but the times from `span`. Returns the record, or NULL. */
static inline struct span_record *span_append(struct thread *thread, struct span_record span,
                                              struct moment start, struct moment end) {
    span_set_times(&span, start, end);
    return thread_append(thread, RECORD_SPAN, &span, sizeof span, TEXT(""), 0).record;
}

#endif
