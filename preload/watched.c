#include "preload/watched.h"

#include "preload/companion.h"
#include "preload/thread.h"

static char token;
static char loose;

static void leave(void) {
    struct thread *thread = thread_current();
    if (!thread)
        return;
    if (thread->innermost->token == &loose)
        scope_end(thread);
    uint32_t depth = thread->depth;
    while (depth > 0 && thread->scopes[depth - 1].token != &token)
        depth--;
    if (depth == 0)
        return;
    void (*on_leave)(struct thread *) = thread->scopes[depth - 1].saved[0];
    scope_end_at(thread, depth - 1);
    if (on_leave)
        on_leave(thread);
}

void watched_attach(struct watch *const *watches, size_t count) {
    companion_watch(watches, count, leave);
}

void watched_adopt(struct thread *thread, void (*on_leave)(struct thread *)) {
    thread->innermost->token = &token;
    thread->innermost->saved[0] = on_leave;
}

bool watched_begin(struct thread *thread, struct text name, enum category category,
                   void (*on_leave)(struct thread *)) {
    if (!scope_begin(thread, name, category))
        return false;
    watched_adopt(thread, on_leave);
    return true;
}

void watched_begin_loosely(struct thread *thread, struct text name, enum category category) {
    struct scope *scope = scope_begin(thread, name, category);
    if (scope)
        scope->token = &loose;
}
