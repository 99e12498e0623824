/* A thread's stack of scopes: the hot path. A short scope costs two clock reads and an update of
 * its totals, with no lock, system call or allocation. Not signal-safe.
 *
 * A `struct scope *` is valid until the next call that can change the stack, which includes
 * scope_set_detail. */
#ifndef CCPROF_SCOPE_H
#define CCPROF_SCOPE_H

#include "preload/names.h"

/* An instantiation with this many scopes inside is kept however fast it was, so that a fast and a
 * slow machine list the same templates. */
#define SCOPE_TEMPLATE_WORK 128

#define LATE_DETAIL_WORDS 8

/* Renders a detail from the words that its hook saved, and returns its string's number, or 0. It
 * runs on the scope's own thread, while the scope is open. */
typedef uint32_t late_renderer(struct thread *thread, struct scope *scope);

struct scope {
    struct node *node;
    uint64_t stalled_before_ns;
    /* Inherited: a scope that names no function spends its time on its parent's. */
    struct string *function;
    uint32_t text_end;
    /* Inherited: this scope or one around it was named as it began, in case of a hang. */
    bool was_named_early;
    bool is_always_listed; /* Keep it however fast it is. */
    /* For hooks: whether the host reports the scope twice, and what identifies its end. */
    bool doubled;
    void *token;
    uint64_t children_ns;
    uint32_t file; /* As in struct event_record. */
    uint32_t line;
    late_renderer *render;
    void *saved[LATE_DETAIL_WORDS];
};

/* What an outermost scope inherits from. It stays zeroed. */
extern struct scope scope_outside HIDDEN;

/* The rare parts of the two functions below. */
uint64_t scope_catch_up(struct thread *thread, uint64_t now_ns);
bool scope_make_room(struct thread *thread);

/* thread_tick, and then scope_render_overdue. It comes before each change to the stack. */
static inline uint64_t scope_tick(struct thread *thread) {
    uint64_t now_ns = thread_clock(thread);
    if (now_ns >= thread->quiet_until_ns)
        return scope_catch_up(thread, now_ns);
    return thread->record->last_seen_ns = now_ns;
}

/* These return NULL if recording has had to stop. The node must be a child of the innermost's. */
struct scope *scope_begin(struct thread *thread, struct text name, enum category category);

HOT struct scope *scope_begin_node(struct thread *thread, struct node *node) {
    uint64_t now_ns = scope_tick(thread);
    if (thread->depth == thread->capacity && !scope_make_room(thread))
        return NULL;
    uint32_t depth = thread->depth;
    const struct scope *parent = thread->innermost;
    struct scope *scope = thread->innermost = &thread->scopes[depth];
    scope->node = node;
    scope->stalled_before_ns = thread->stalled_ns;
    scope->function = parent->function;
    scope->text_end = parent->text_end;
    scope->was_named_early = parent->was_named_early;
    scope->doubled = scope->is_always_listed = false;
    scope->token = NULL;
    scope->children_ns = 0;
    scope->file = scope->line = 0;
    scope->render = NULL;

    struct stack_record *stack = thread->stack;
    thread->frames[depth] = (struct stack_frame){.node = node->number,
                                                 .text_offset = scope->text_end,
                                                 .start_ns = now_ns,
                                                 .work_before = ++stack->work};
    __atomic_store_n(&stack->depth, thread->depth = depth + 1, __ATOMIC_RELEASE);
    return scope;
}

/* Ends the innermost scope. If there is none, counts a mismatch. */
void scope_end(struct thread *thread);

/* Takes back the innermost scope, which turned out to have nothing to do. If others ran inside it,
 * it only ends. */
void scope_cancel(struct thread *thread);

/* Ends the scope at `depth` (0 is the outermost). Any inside it have missed their ends: they are
 * counted and closed, and their late details, which may be dead, are dropped. */
void scope_end_at(struct thread *thread, uint32_t depth);

void scope_count_mismatch(struct thread *thread);

/* Records that the thread was blocked inside the innermost scope. It is no work. */
void scope_add_waiting(struct thread *thread, uint64_t start_ns, uint64_t duration_ns);

/* Appends to the innermost scope's detail. The text is copied, and kept only if the scope is. */
void scope_add_detail(struct thread *thread, struct text text);

/* Makes a string the innermost scope's detail. */
static inline void scope_set_detail(struct thread *thread, const struct string *string) {
    thread->frames[thread->depth - 1].detail = string ? string->number : 0;
}

/* Charges the innermost scope, and those that will open in it, to the function `name`. Returns
 * the name's string, or NULL. */
struct string *scope_set_function(struct thread *thread, struct text name);

/* Renders the late details of all open scopes now. */
void scope_render_all(struct thread *thread);

/* Renders the late details of the scopes that have outlived the granularity. */
void scope_render_overdue(struct thread *thread, uint64_t now_ns);

/* The number of scopes that the thread has begun. */
static inline uint64_t scope_work(const struct thread *thread) {
    return thread->stack ? thread->stack->work : 0;
}

static inline struct scope *scope_innermost(const struct thread *thread) {
    return thread->depth ? thread->innermost : NULL;
}

/* Returns the time after it has asked the kernel. */
uint64_t thread_sample_stall(struct thread *thread, uint64_t now_ns);

void thread_sample_memory(struct thread *thread, uint64_t now_ns);

/* Accounts for the gap since the latest hook call, and returns the time to go on with. */
static inline uint64_t thread_tick_at(struct thread *thread, uint64_t now_ns) {
    if (now_ns - thread->record->last_seen_ns >= STALL_GAP_NS)
        now_ns = thread_sample_stall(thread, now_ns);
    else if (now_ns >= thread->rises.due_ns)
        thread_sample_memory(thread, now_ns);
    return thread->record->last_seen_ns = now_ns;
}

static inline uint64_t thread_tick(struct thread *thread) {
    return thread_tick_at(thread, thread_clock(thread));
}

struct moment {
    uint64_t time_ns;
    uint64_t stalled_ns;
};

static inline struct moment moment_now(struct thread *thread) {
    uint64_t time_ns = thread_tick(thread);
    return (struct moment){time_ns, thread->stalled_ns};
}

/* Without the stalls. */
static inline uint64_t moments_apart(struct moment start, struct moment end) {
    return time_less(end.time_ns - start.time_ns, end.stalled_ns - start.stalled_ns);
}

#endif
