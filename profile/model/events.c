#include "profile/model/events.h"

static bool is_inside(const struct walk_frame *outer, const struct walk_frame *inner) {
    return outer->node->thread == inner->node->thread && outer->node < inner->node &&
           outer->event->start_ns <= inner->event->start_ns &&
           inner->event->start_ns + inner->event->duration_ns <=
               outer->event->start_ns + outer->event->duration_ns;
}

/* The events' indexes by thread, and on each thread outer ones first. The caller frees it. */
static size_t *walking_order(const struct unit *unit) {
    AUTO_FREE size_t *next = xcalloc(unit->thread_count + 1, sizeof *next);
    for (size_t i = 0; i < unit->event_count; i++)
        next[unit->nodes[unit->events[i].node].thread + 1]++;
    for (size_t thread = 1; thread < unit->thread_count; thread++)
        next[thread] += next[thread - 1];
    size_t *order = xcalloc(unit->event_count + 1, sizeof *order);
    for (size_t i = unit->event_count; i-- > 0;)
        order[next[unit->nodes[unit->events[i].node].thread]++] = i;
    return order;
}

void events_walk(const struct unit *unit, void (*enter)(struct walk *),
                 void (*leave)(struct walk *), void *context) {
    struct walk walk = {.unit = unit, .context = context};
    AUTO_FREE size_t *order = walking_order(unit);
    for (size_t i = 0; i <= unit->event_count; i++) {
        struct walk_frame next = {0};
        if (i < unit->event_count)
            next = (struct walk_frame){&unit->events[order[i]],
                                       &unit->nodes[unit->events[order[i]].node], 0, 0};
        while (walk.stack.count && !(next.event && is_inside(walk_current(&walk), &next))) {
            if (leave)
                leave(&walk);
            walk.stack.count--;
        }
        if (!next.event)
            break;
        if (walk.stack.count) {
            walk.stack.items[walk.stack.count - 1].children_ns += next.event->duration_ns;
            walk.stack.items[walk.stack.count - 1].children_stalled_ns += next.event->stalled_ns;
        }
        VECTOR_PUSH(&walk.stack, next);
        if (enter)
            enter(&walk);
    }
    free(walk.stack.items);
}

size_t events_includes_begun(const struct unit *unit, uint64_t time_ns) {
    size_t started = 0;
    for (size_t end = unit->include_count; started < end;) {
        size_t middle = started + (end - started) / 2;
        if (unit->includes[middle].start_ns <= time_ns)
            started = middle + 1;
        else
            end = middle;
    }
    return started;
}

const struct unit_include *events_include_at(const struct unit *unit, uint64_t time_ns) {
    uint32_t index = (uint32_t)events_includes_begun(unit, time_ns) - 1;
    for (int level = 0; index != NO_INDEX && level < DEEPEST_INCLUDE; level++) {
        const struct unit_include *include = &unit->includes[index];
        if (time_ns < include->start_ns + include->duration_ns)
            return include;
        index = include->parent;
    }
    return NULL;
}

char *events_function_of(const char *detail) {
    static const char in_function[] = " in function ";
    const char *loop =
        strncmp(detail, "loop %", strlen("loop %")) ? NULL : strstr(detail, in_function);
    if (loop)
        return xstrdup(loop + strlen(in_function));
    return detail[0] == '(' ? xstrndup(detail + 1, strcspn(detail + 1, ",)")) : xstrdup(detail);
}
