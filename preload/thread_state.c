#include "preload/thread_state.h"

#include "preload/files.h"
#include "preload/libc.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

THREAD_LOCAL struct thread *thread_self;

/* The kernel's count of waits for a core is read only if the thread has slept, so it covers the
 * earlier stalls too. */
uint64_t thread_blocked_time(struct thread *thread, uint64_t stall_ns) {
    KEEP_ERRNO;
    struct rusage usage = {0};
    syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    if (usage.ru_nvcsw == thread->sleeps || thread->core_wait_ns == UINT64_MAX)
        return 0;
    uint64_t core_wait_ns = file_core_wait_ns();
    uint64_t waited_ns = core_wait_ns - thread->core_wait_ns;
    uint64_t unexplained_ns = time_less(thread->unexplained_ns, waited_ns);
    thread->sleeps = usage.ru_nvcsw;
    thread->core_wait_ns = core_wait_ns;
    thread->unexplained_ns = 0;
    return unexplained_ns < STALL_GAP_NS ? 0
           : unexplained_ns < stall_ns   ? unexplained_ns
                                         : stall_ns;
}

struct appended thread_append(struct thread *thread, enum record_type type, const void *fixed,
                              size_t fixed_size, struct text tail, size_t zeros) {
    struct appended appended =
        journal_append(&thread->unit->journal, type, fixed, fixed_size, tail, zeros);
    if (!appended.record)
        unit_stop(thread->unit, EIO);
    return appended;
}

void *thread_allocate(struct thread *thread, void *block, size_t size) {
    KEEP_ERRNO;
    void *result = realloc(block, size);
    if (!result)
        unit_stop(thread->unit, ENOMEM);
    return result;
}
