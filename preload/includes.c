#include "preload/includes.h"

#include "preload/scope.h"

struct open_include {
    struct include_record *record;
    uint32_t number;
    void *token;
    uint64_t stalled_before_ns;
    uint64_t work_before;
};

static bool make_room(struct thread *thread) {
    if (thread->include_depth < thread->include_capacity)
        return true;
    size_t capacity = thread->include_capacity * 2 + 32;
    void *includes = thread_allocate(thread, thread->includes, capacity * sizeof *thread->includes);
    if (!includes)
        return false;
    thread->includes = includes;
    thread->include_capacity = capacity;
    return true;
}

void include_begin(struct thread *thread, struct text path, void *token) {
    uint64_t now_ns = thread_tick(thread);
    scope_render_overdue(thread, now_ns);
    const struct string *string = names_string(thread, path);
    if (!string || !make_room(thread))
        return;
    struct open_include *include = &thread->includes[thread->include_depth];
    struct include_record record = {.thread = thread->number,
                                    .parent = thread->include_depth ? include[-1].number : 0,
                                    .path = string->number,
                                    .start_ns = now_ns,
                                    .duration_ns = INCLUDE_OPEN};
    struct appended appended =
        thread_append(thread, RECORD_INCLUDE, &record, sizeof record, TEXT(""), 0);
    if (!appended.record)
        return;
    *include = (struct open_include){.record = appended.record,
                                     .number = appended.number,
                                     .token = token,
                                     .stalled_before_ns = thread->stalled_ns,
                                     .work_before = scope_work(thread)};
    thread->include_depth++;
    thread->latest_include = appended.number;
}

uint32_t include_innermost(const struct thread *thread) {
    return thread->include_depth ? thread->includes[thread->include_depth - 1].number : 0;
}

bool include_end(struct thread *thread, const void *token) {
    if (thread->include_depth == 0 || thread->includes[thread->include_depth - 1].token != token)
        return false;
    const struct open_include *include = &thread->includes[--thread->include_depth];
    struct include_record *record = include->record;
    record->duration_ns = thread_tick(thread) - record->start_ns;
    record->stalled_ns = thread->stalled_ns - include->stalled_before_ns;
    record->work = scope_work(thread) - include->work_before;
    return true;
}
