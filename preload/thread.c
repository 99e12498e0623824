#include "preload/thread.h"

#include "preload/files.h"
#include "preload/libc.h"
#include "preload/scope.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

THREAD_LOCAL struct thread *thread_self;
static pthread_key_t exit_key;
static bool has_exit_key;

static void leave_unit(void *state) {
    struct thread *thread = state;
    thread_self = NULL;
    if (!thread)
        return;
    table_free(&thread->strings);
    table_free(&thread->nodes);
    if (thread->visited_files.buckets)
        table_free(&thread->visited_files);
    free(thread->scopes);
    free(thread->includes);
    free(thread->items);
    free(thread->hidden_name);
    unit_release(thread->unit);
    free(thread);
}

/* A scope that spans the whole compile may have no end but that of its thread. */
static void exit_thread(void *state) {
    struct thread *thread = state;
    if (thread->unit == __atomic_load_n(&unit_recording, __ATOMIC_RELAXED) && thread->depth == 1 &&
        thread->scopes[0].node->category == CATEGORY_COMPILER)
        scope_end(thread);
    leave_unit(thread);
}

/* The child of a fork has none of the unit's mappings to release. */
static void forget_in_child(void) {
    thread_self = NULL;
    if (has_exit_key)
        pthread_setspecific(exit_key, NULL);
}

static void watch_exits_and_forks(void) {
    has_exit_key = pthread_key_create && pthread_key_create(&exit_key, exit_thread) == 0;
    libc_call_in_forked_child(forget_in_child);
}

static bool start(struct thread *thread) {
    if (!table_init(&thread->strings) || !table_init(&thread->nodes))
        return false;
    thread->innermost = &scope_outside;
    thread->origin_ns = thread->unit->start_ns;
    thread->granularity_ns = thread->unit->journal.header->granularity_ns;
    thread->sampled_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    thread->sampled_ns = thread_clock(thread);

    thread->core_wait_ns = file_core_wait_ns();
    struct thread_record record = {.tid = (uint32_t)syscall(SYS_gettid),
                                   .last_seen_ns = thread->sampled_ns};
    prctl(PR_GET_NAME, record.name);
    struct appended appended =
        thread_append(thread, RECORD_THREAD, &record, sizeof record, TEXT(""), 0);
    thread->record = appended.record;
    thread->number = appended.number;
    return appended.record != NULL;
}

COLD struct thread *thread_join_unit(void) {
    KEEP_ERRNO;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    libc_once(&once, watch_exits_and_forks);
    if (thread_self && thread_self->paused)
        return NULL;
    leave_unit(thread_self);

    struct live_unit *unit = unit_acquire();
    struct thread *thread = unit ? calloc(1, sizeof *thread) : NULL;
    if (thread) {
        thread->unit = unit;
        if (start(thread)) {
            thread_self = thread;
        } else {
            unit_stop(unit, ENOMEM);
            leave_unit(thread);
        }
    } else if (unit) {
        unit_stop(unit, ENOMEM);
        unit_release(unit);
    }
    if (has_exit_key)
        pthread_setspecific(exit_key, thread_self);
    return thread_self;
}

/* How much of a stall was no wait for a core. The kernel's count of those waits is read only if the
 * thread has slept, so it covers the earlier stalls too. */
static uint64_t find_blocked_time(struct thread *thread, uint64_t stall_ns) {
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

/* The other thread's time counts already. */
static bool may_wait_for_threads(const struct scope *scope) {
    enum category category = scope->node->category;
    return category == CATEGORY_WAIT || category == CATEGORY_LINK ||
           (category == CATEGORY_COMPILER && !libc_is_single_threaded());
}

uint64_t thread_sample_stall(struct thread *thread, uint64_t now_ns) {
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t stall_ns = time_less(now_ns - thread->sampled_ns, cpu_ns - thread->sampled_cpu_ns);
    thread->unexplained_ns += stall_ns;
    thread->sampled_ns = now_ns;
    thread->sampled_cpu_ns = cpu_ns;
    /* Only the gap that just ended is known to lie within every open scope. */
    uint64_t gap_ns = now_ns - thread->record->last_seen_ns;
    stall_ns = stall_ns < gap_ns ? stall_ns : gap_ns;

    const struct scope *scope = scope_innermost(thread);
    uint64_t blocked_ns = stall_ns >= STALL_GAP_NS ? find_blocked_time(thread, stall_ns) : 0;
    if (blocked_ns && scope && !may_wait_for_threads(scope)) {
        scope_add_waiting(thread, now_ns - blocked_ns, blocked_ns);
        stall_ns -= blocked_ns;
    }
    /* Where system calls are slow, as under ptrace, these would make the next gap long too, and so
     * every later one. Their time is none of the compiler's. */
    uint64_t after_ns = thread_clock(thread);
    stall_ns += after_ns - now_ns;
    thread->stalled_ns += stall_ns;
    if (scope && scope->function)
        scope->function->function->stalled_ns += stall_ns;
    return after_ns;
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
