/* Notes what a thread was doing as the process's peak of memory rose. It leaves the allocator
 * alone, and asks the kernel for the high-water mark. */
#ifndef CCPROF_RISES_H
#define CCPROF_RISES_H

#include "preload/thread_state.h"

void rises_start(struct thread *thread);

/* Call it before the thread's `last_seen_ns` changes. The rest is as in struct rise_record. */
void rises_look(struct thread *thread, uint64_t now_ns, uint32_t node, uint32_t subject);

#endif
