#include "preload/thread.h"

#include "preload/files.h"
#include "preload/libc.h"
#include "preload/rises.h"

#include <stdlib.h>
#include <sys/prctl.h>

#include <sys/syscall.h>
#include <unistd.h>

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

    rises_start(thread);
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
