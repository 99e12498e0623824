#include "profile/analyse/include_times.h"

#include "profile/model/events.h"

struct correction {
    struct headers *headers;
    const struct unit *unit;
    uint64_t *times;
};

static void give_back(void *context, const struct unit_event *event) {
    const struct correction *correction = context;
    const struct unit *unit = correction->unit;
    unsigned long line;
    const struct header *file = headers_locate(correction->headers, unit, event->detail, &line);
    if (!file)
        return;
    const struct unit_include *charged = events_include_at(unit, event->start_ns);
    if (charged && headers_resolve(correction->headers, unit, charged->path) == file)
        return;
    uint32_t owner = NO_INDEX;
    uint64_t crossed_ns = 0; /* When a header last began or ended. */
    for (uint32_t i = 0; i < unit->include_count && unit->includes[i].start_ns <= event->start_ns;
         i++) {
        const struct unit_include *include = &unit->includes[i];
        uint64_t end_ns = include->start_ns + include->duration_ns;
        uint64_t edge_ns = end_ns <= event->start_ns ? end_ns : include->start_ns;
        crossed_ns = edge_ns > crossed_ns ? edge_ns : crossed_ns;
        if (headers_resolve(correction->headers, unit, include->path) == file)
            owner = i;
    }
    /* If nothing was parsed since then, that time went to the same declaration. */
    const struct unit_event *earlier = event;
    while (earlier > unit->events && earlier->start_ns >= event->start_ns)
        earlier--;
    bool is_first = earlier->start_ns >= event->start_ns || earlier->start_ns < crossed_ns;
    uint64_t moved_ns = event->duration_ns + (is_first ? event->start_ns - crossed_ns : 0);
    for (uint32_t at = owner; at != NO_INDEX; at = unit->includes[at].parent)
        correction->times[at] += moved_ns;
    for (uint32_t at = charged ? (uint32_t)(charged - unit->includes) : NO_INDEX; at != NO_INDEX;
         at = unit->includes[at].parent)
        correction->times[at] = time_less(correction->times[at], moved_ns);
}

uint64_t *include_times(struct headers *headers, const struct unit *unit) {
    uint64_t *times = xcalloc(unit->include_count + 1, sizeof *times);
    for (size_t i = 0; i < unit->include_count; i++)
        times[i] = unit->includes[i].duration_ns;
    events_each_constant(unit, give_back, &(struct correction){headers, unit, times});
    return times;
}
