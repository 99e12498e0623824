#include "preload/scope.h"
#include "preload/libc.h"
#include "preload/rises.h"

#define FIRST_FRAMES 64
#define FIRST_TEXT_BYTES 2048

struct scope scope_outside;

/* Moves the stack to a larger record. A reader takes the last one, so it is appended whole. */
COLD static bool grow_stack(struct thread *thread, size_t frames, size_t text_bytes) {
    struct stack_record old = thread->stack ? *thread->stack : (struct stack_record){0};
    size_t frame_capacity = old.frame_capacity ? old.frame_capacity : FIRST_FRAMES;
    size_t text_capacity = old.text_capacity ? old.text_capacity : FIRST_TEXT_BYTES;
    while (frame_capacity < frames)
        frame_capacity *= 2;
    while (text_capacity < text_bytes)
        text_capacity *= 2;
    struct scope *scopes = thread_allocate(thread, thread->scopes, frame_capacity * sizeof *scopes);
    if (!scopes)
        return false;
    thread->scopes = scopes;
    if (thread->depth)
        thread->innermost = &scopes[thread->depth - 1];

    struct stack_record record = old;
    record.thread = thread->number;
    record.frame_capacity = (uint32_t)frame_capacity;
    record.text_capacity = (uint32_t)text_capacity;
    struct text open_frames = {(char *)thread->frames, thread->depth * sizeof *thread->frames};
    size_t zeros = frame_capacity * sizeof *thread->frames - open_frames.size + text_capacity;
    struct stack_record *stack =
        thread_append(thread, RECORD_STACK, &record, sizeof record, open_frames, zeros).record;
    if (!stack)
        return false;
    thread->stack = stack;
    thread->capacity = stack->frame_capacity;
    thread->frames = (struct stack_frame *)(stack + 1);
    char *text = (char *)(thread->frames + frame_capacity);
    if (old.text_capacity)
        memcpy(text, thread->text, old.text_capacity);
    thread->text = text;
    return true;
}

static void render(struct thread *thread, uint32_t depth) {
    struct scope *scope = &thread->scopes[depth];
    if (!scope->render)
        return;
    thread->frames[depth].detail = scope->render(thread, scope);
    scope->render = NULL;
}

/* Printing a name costs more than most scopes do. So a wait for a core, which would make every open
 * scope long, does not count towards the granularity in the front end. */
static inline uint64_t counted_start(const struct thread *thread, uint32_t depth) {
    const struct scope *scope = &thread->scopes[depth];
    uint64_t stalled_ns = category_is_frontend(scope->node->category)
                              ? thread->stalled_ns - scope->stalled_before_ns
                              : 0;
    return thread->frames[depth].start_ns + stalled_ns;
}

static inline bool has_overdue(const struct thread *thread, uint64_t now_ns) {
    return thread->overdue_depth < thread->depth &&
           time_less(now_ns, counted_start(thread, thread->overdue_depth)) >=
               thread->granularity_ns;
}

/* A hung compile may never call a hook again, so a scope is named at the first chance after it is
 * sure to be kept, and not at its end. */
COLD void scope_render_overdue(struct thread *thread, uint64_t now_ns) {
    while (has_overdue(thread, now_ns))
        render(thread, thread->overdue_depth++);
}

void scope_render_all(struct thread *thread) {
    for (uint32_t depth = thread->overdue_depth; depth < thread->depth; depth++)
        render(thread, depth);
}

COLD uint64_t scope_catch_up(struct thread *thread, uint64_t now_ns) {
    now_ns = thread_tick_at(thread, now_ns);
    scope_render_overdue(thread, now_ns);
    /* Any scope that takes the place of the oldest will have begun later. */
    uint64_t oldest_ns = thread->overdue_depth < thread->depth
                             ? counted_start(thread, thread->overdue_depth)
                             : now_ns;
    uint64_t overdue_ns = oldest_ns + thread->granularity_ns;
    thread->quiet_until_ns =
        overdue_ns < now_ns + STALL_GAP_NS ? overdue_ns : now_ns + STALL_GAP_NS;
    return now_ns;
}

COLD bool scope_make_room(struct thread *thread) {
    return grow_stack(thread, thread->depth + 1, 0);
}

struct scope *scope_begin(struct thread *thread, struct text name, enum category category) {
    struct node *node = names_recall(thread, thread->innermost->node, name.data);
    if (!node || node->name.size != name.size || node->category != category)
        node = names_node(thread, thread->innermost->node, name, category);
    return node ? scope_begin_node(thread, node) : NULL;
}

void scope_add_detail(struct thread *thread, struct text text) {
    size_t start = scope_innermost(thread)->text_end;
    size_t end = start + text.size;
    if (text.size == 0 || (end > thread->stack->text_capacity && !grow_stack(thread, 0, end)))
        return;
    memcpy(thread->text + start, text.data, text.size);
    scope_innermost(thread)->text_end = (uint32_t)end;
    struct stack_frame *frame = &thread->frames[thread->depth - 1];
    __atomic_store_n(&frame->text_size, (uint32_t)end - frame->text_offset, __ATOMIC_RELEASE);
}

struct string *scope_set_function(struct thread *thread, struct text name) {
    struct scope *scope = scope_innermost(thread);
    if (!scope->function || !text_equal(scope->function->text, name))
        scope->function = names_totalled(thread, name, RECORD_FUNCTION);
    return scope->function;
}

COLD static void keep_event(struct thread *thread, uint64_t now_ns, bool is_always_listed) {
    uint32_t depth = thread->depth - 1;
    render(thread, depth);
    const struct scope *scope = &thread->scopes[depth];
    const struct stack_frame *frame = &thread->frames[depth];
    uint64_t work = thread->stack->work - frame->work_before;
    struct event_record event = {
        .node = frame->node,
        .detail = frame->detail,
        .work = (uint32_t)(work < EVENT_IS_ALWAYS_LISTED ? work : EVENT_IS_ALWAYS_LISTED - 1) |
                (is_always_listed ? EVENT_IS_ALWAYS_LISTED : 0),
        .file = scope->file,
        .line = scope->line,
        .start_ns = frame->start_ns,
        .duration_ns = now_ns - frame->start_ns,
        .stalled_ns = thread->stalled_ns - scope->stalled_before_ns,
    };
    if (!event.detail && frame->text_size) {
        struct text text = {thread->text + frame->text_offset, frame->text_size};
        const struct string *string = names_string(thread, text);
        event.detail = string ? string->number : 0;
    }
    thread_append(thread, RECORD_EVENT, &event, sizeof event, TEXT(""), 0);
    if (thread->overdue_depth > depth)
        thread->overdue_depth = depth;
}

void scope_end(struct thread *thread) {
    if (thread->depth == 0) {
        scope_count_mismatch(thread);
        return;
    }
    uint64_t now_ns = scope_tick(thread);
    const struct scope *scope = thread->innermost;
    const struct stack_frame *frame = &thread->frames[thread->depth - 1];
    uint64_t duration_ns = now_ns - frame->start_ns;
    enum category category = scope->node->category;
    bool is_always_listed = scope->is_always_listed ||
                            (category == CATEGORY_TEMPLATE &&
                             thread->stack->work - frame->work_before >= SCOPE_TEMPLATE_WORK);
    bool is_long =
        duration_ns >= thread->granularity_ns &&
        time_less(now_ns, counted_start(thread, thread->depth - 1)) >= thread->granularity_ns;
    if (is_long || is_always_listed || category == CATEGORY_COMPILER)
        keep_event(thread, now_ns, is_always_listed);

    scope = thread->innermost;
    uint32_t depth = --thread->depth;
    __atomic_store_n(&thread->stack->depth, depth, __ATOMIC_RELEASE);
    if (depth)
        (--thread->innermost)->children_ns += duration_ns;
    else
        thread->innermost = &scope_outside;

    struct node_record *totals = scope->node->record;
    totals->count++;
    totals->total_ns += duration_ns;
    totals->stalled_ns += thread->stalled_ns - scope->stalled_before_ns;
    if (scope->function) {
        scope->function->function->total_ns += duration_ns - scope->children_ns;
        scope->function->function->work++;
    }
}

void scope_cancel(struct thread *thread) {
    uint32_t depth = thread->depth - 1;
    if (thread->stack->work != thread->frames[depth].work_before ||
        thread->innermost->children_ns) {
        scope_end(thread);
        return;
    }
    thread->stack->work--;
    __atomic_store_n(&thread->stack->depth, thread->depth = depth, __ATOMIC_RELEASE);
    thread->innermost = depth ? thread->innermost - 1 : &scope_outside;
    if (thread->overdue_depth > depth)
        thread->overdue_depth = depth;
}

void scope_end_at(struct thread *thread, uint32_t depth) {
    for (uint32_t inner = depth + 1; inner < thread->depth; inner++)
        thread->scopes[inner].render = NULL;
    while (thread->depth > depth + 1) {
        scope_count_mismatch(thread);
        scope_end(thread);
    }
    scope_end(thread);
}

void scope_add_waiting(struct thread *thread, uint64_t start_ns, uint64_t duration_ns) {
    struct node *node =
        names_node(thread, thread->innermost->node, TEXT(SCOPE_WAITING), CATEGORY_BLOCKED);
    if (!node)
        return;
    node->record->count++;
    node->record->total_ns += duration_ns;
    thread->innermost->children_ns += duration_ns;
    struct event_record event = {
        .node = node->number, .start_ns = start_ns, .duration_ns = duration_ns};
    if (duration_ns >= thread->granularity_ns)
        thread_append(thread, RECORD_EVENT, &event, sizeof event, TEXT(""), 0);
}

void scope_count_mismatch(struct thread *thread) {
    __atomic_add_fetch(&thread->unit->journal.header->mismatches, 1, __ATOMIC_RELAXED);
}

/* The other thread's time counts already. */
static bool may_wait_for_threads(const struct scope *scope) {
    enum category category = scope->node->category;
    return category == CATEGORY_WAIT || category == CATEGORY_LINK ||
           (category == CATEGORY_COMPILER && !libc_is_single_threaded());
}

void thread_sample_memory(struct thread *thread, uint64_t now_ns) {
    const struct scope *scope = scope_innermost(thread);
    rises_look(thread, now_ns, scope ? scope->node->number : 0,
               scope && scope->function ? scope->function->number : 0);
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
    uint64_t blocked_ns = stall_ns >= STALL_GAP_NS ? thread_blocked_time(thread, stall_ns) : 0;
    if (blocked_ns && scope && !may_wait_for_threads(scope)) {
        scope_add_waiting(thread, now_ns - blocked_ns, blocked_ns);
        stall_ns -= blocked_ns;
    }
    thread_sample_memory(thread, now_ns);
    /* Where system calls are slow, as under ptrace, these would make the next gap long too, and so
     * every later one. Their time is none of the compiler's. */
    uint64_t after_ns = thread_clock(thread);
    stall_ns += after_ns - now_ns;
    thread->stalled_ns += stall_ns;
    if (scope && scope->function)
        scope->function->function->stalled_ns += stall_ns;
    return after_ns;
}
