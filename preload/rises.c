#include "preload/rises.h"

#include "include/resident.h"
#include "preload/session.h"

/* A look takes one system call, and a rise three more. */
#define INTERVAL_NS 3000000
#define SMALLEST_RISE_BYTES (2 << 20)
/* A rise with few faults is mostly the compiler's code being mapped, but may be huge pages. */
#define SMALLEST_QUIET_RISE_BYTES (8 << 20)
/* Of the peak, so that a vast compile has few records too. */
#define SMALLEST_RISE_DIVISOR 256

static struct rises ask_kernel(void) {
    struct rusage usage = {0};
    syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    return (struct rises){.mark_bytes = (uint64_t)usage.ru_maxrss * 1024,
                          .faults = (uint64_t)usage.ru_minflt};
}

/* The kernel's mark outlasts exec, so at first it can be that of a large parent. */
static bool is_own(uint64_t mark_bytes) {
    return mark_bytes > session_inherited_peak_bytes();
}

/* The mark may be from before a file was unmapped, so the most that was ever mapped counts. */
static struct resident find_peaks(uint64_t mark_bytes) {
    static uint64_t most_mapped_bytes;
    struct resident now = resident_read("/proc/self/statm");
    uint64_t mapped_bytes = __atomic_load_n(&most_mapped_bytes, __ATOMIC_RELAXED);
    if (now.mapped_bytes > mapped_bytes)
        __atomic_store_n(&most_mapped_bytes, mapped_bytes = now.mapped_bytes, __ATOMIC_RELAXED);
    uint64_t marked_bytes = is_own(mark_bytes) ? time_less(mark_bytes, mapped_bytes) : 0;
    return (struct resident){marked_bytes > now.own_bytes ? marked_bytes : now.own_bytes,
                             mapped_bytes};
}

void rises_start(struct thread *thread) {
    thread->rises = ask_kernel();
    thread->rises.own_bytes = find_peaks(thread->rises.mark_bytes).own_bytes;
}

COLD void rises_look(struct thread *thread, uint64_t now_ns, uint32_t node, uint32_t subject) {
    KEEP_ERRNO;
    struct rises *last = &thread->rises;
    struct rises seen = ask_kernel();
    last->due_ns = seen.due_ns = now_ns + INTERVAL_NS;
    uint64_t faulted_bytes = (seen.faults - last->faults) * (uint64_t)getpagesize();
    uint64_t rise_bytes =
        is_own(seen.mark_bytes) ? time_less(seen.mark_bytes, last->mark_bytes) : faulted_bytes;
    if (!rise_bytes)
        last->faults = seen.faults;
    if (rise_bytes < (faulted_bytes < SMALLEST_RISE_BYTES ? SMALLEST_QUIET_RISE_BYTES
                                                          : SMALLEST_RISE_BYTES) ||
        rise_bytes < last->own_bytes / SMALLEST_RISE_DIVISOR)
        return;
    struct resident peaks = find_peaks(seen.mark_bytes);
    seen.own_bytes = peaks.own_bytes > last->own_bytes ? peaks.own_bytes : last->own_bytes;
    /* The middle of the gap lies inside all that is open, scopes, headers and spans alike. */
    struct rise_record record = {.thread = thread->number,
                                 .node = node,
                                 .subject = subject,
                                 .time_ns = (thread->record->last_seen_ns + now_ns) / 2,
                                 .from_bytes = last->own_bytes,
                                 .to_bytes = seen.own_bytes,
                                 .mapped_bytes = peaks.mapped_bytes,
                                 .faults = seen.faults - last->faults};
    thread_append(thread, RECORD_RISE, &record, sizeof record, TEXT(""), 0);
    *last = seen;
}
