/* One thread's part in the recording unit. Only that thread touches it, so nothing here locks. */
#ifndef CCPROF_THREAD_STATE_H
#define CCPROF_THREAD_STATE_H

#include "preload/table.h"
#include "preload/unit.h"

#define SHORTCUT_BITS 10

struct shortcut {
    const void *key;
    struct node *node;
};

/* What a thread saw last of the process's memory. */
struct rises {
    uint64_t due_ns; /* It looks again at its first hook call from then on, and after a long gap. */
    uint64_t mark_bytes; /* The kernel's high-water mark. */
    uint64_t own_bytes;  /* The peak without mapped files. */
    uint64_t faults;
};

struct thread {
    struct live_unit *unit;
    uint32_t number;
    struct thread_record *record;
    uint64_t origin_ns; /* The unit's start, on the monotonic clock. */
    uint64_t granularity_ns;
    bool paused; /* The host is to see no profiler, and its scopes are not recorded. */
    struct rendering *rendering; /* For hooks: set while host code renders a detail for us. */

    bool is_asking_host; /* See ASK_HOST. */

    bool in_code_generator; /* For hooks, as are the next two. */
    unsigned llvm_depth;
    void *llvm_profiler;
    char *hidden_name;     /* For names_hide_literals. */
    struct string **items; /* For hooks: the names of rustc's items, by their number. */
    size_t item_capacity;

    struct table strings;
    struct table nodes;

    struct stack_record *stack;
    struct stack_frame *frames; /* In the file; `scopes` has their private halves. */
    char *text;
    struct scope *scopes;
    struct scope *innermost; /* At depth 0, scope_outside. */

    uint32_t capacity;
    uint32_t depth;
    uint32_t overdue_depth; /* This many outer scopes have outlived the granularity. */
    /* Until then, no scope can have outlived it, and no gap can be a stall. */
    uint64_t quiet_until_ns;

    struct open_include *includes;
    size_t include_depth;
    size_t include_capacity;
    uint32_t latest_include; /* Its record's number. */
    struct table visited_files;

    /* As of the latest time that the kernel was asked why the thread stalled. */
    long sleeps;
    uint64_t core_wait_ns;
    uint64_t unexplained_ns; /* The stalls since then. */

    uint64_t stalled_ns; /* Its waits for a core or another thread, as of the latest sample. */
    uint64_t sampled_ns;
    uint64_t sampled_cpu_ns;
    struct rises rises;

    struct shortcut shortcuts[1 << SHORTCUT_BITS];
};

extern THREAD_LOCAL struct thread *thread_self;

static inline bool thread_set_asking(bool is_asking) {
    bool was_asking = thread_self && thread_self->is_asking_host;
    if (thread_self)
        thread_self->is_asking_host = is_asking;
    return was_asking;
}

static inline void thread_restore_asking(const bool *was_asking) {
    thread_set_asking(*was_asking);
}

/* Until the enclosing block is left, the host's functions run for us, and probes ignore them. */
#define ASK_HOST                                                                    \
    __attribute__((cleanup(thread_restore_asking), unused)) const bool was_asking = \
        thread_set_asking(true)

/* The time since the unit began. */
static inline uint64_t thread_clock(const struct thread *thread) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ns_of(now) - thread->origin_ns;
}

/* journal_append, which stops the unit if it fails. */
struct appended thread_append(struct thread *thread, enum record_type type, const void *fixed,
                              size_t fixed_size, struct text tail, size_t zeros);

/* realloc, which stops the unit if it fails. */
void *thread_allocate(struct thread *thread, void *block, size_t size);

/* How much of a stall was no wait for a core. */
uint64_t thread_blocked_time(struct thread *thread, uint64_t stall_ns);

#endif
