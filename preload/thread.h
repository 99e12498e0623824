/* A thread's part in the unit that is being recorded, from its first scope to its exit. */
#ifndef CCPROF_THREAD_H
#define CCPROF_THREAD_H

#include "preload/scope.h"

struct thread *thread_join_unit(void);

/* This thread's state, or NULL if its scopes are not to be recorded now. */
static inline struct thread *thread_current(void) {
    struct live_unit *unit = __atomic_load_n(&unit_recording, __ATOMIC_RELAXED);
    if (!unit)
        return NULL;
    struct thread *thread = thread_self;
    if (!thread || thread->unit != unit)
        return thread_join_unit();
    return thread->paused ? NULL : thread;
}

#endif
