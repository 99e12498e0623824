#include "profile/model/totals.h"

#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* A node's place in a depth-first walk: its descendants are those from `first` up to `end`. */
struct placed_node {
    uint32_t first;
    uint32_t end;
};

/* Names are told apart in a table of twice as many slots as there are nodes. */
struct name_slot {
    struct name_total *total;
    uint32_t outermost_end; /* Of the latest node of the name that is inside no other. */
};

uint64_t *totals_self_times(const struct unit *unit) {
    uint64_t *self_ns = calloc(unit->node_count + 1, sizeof *self_ns);
    for (size_t i = 0; self_ns && i < unit->node_count; i++) {
        const struct unit_node *node = &unit->nodes[i];
        self_ns[i] = OWN_TIME(node);
        if (node->parent != NO_INDEX) {
            self_ns[node->parent] = time_less(self_ns[node->parent], OWN_TIME(node));
        }
    }
    return self_ns;
}

enum compiler_end totals_end_of(const struct unit *unit, const struct unit_node *node) {
    while ((node->category == CATEGORY_USER || node->category == CATEGORY_BLOCKED) &&
           node->parent != NO_INDEX)
        node = &unit->nodes[node->parent];
    return category_is_backend(node->category)                                       ? IN_BACK_END
           : category_is_frontend(node->category) || node->category == CATEGORY_WAIT ? IN_FRONT_END
                                                                                     : IN_NEITHER;
}

static void place_nodes(const struct unit *unit, struct placed_node *placed) {
    /* `first` holds the subtree's size at first, and `end` then grows as children are placed. */
    for (size_t i = unit->node_count; i-- > 0;) {
        placed[i].first++;
        if (unit->nodes[i].parent != NO_INDEX)
            placed[unit->nodes[i].parent].first += placed[i].first;
    }
    uint32_t next_root = 0;
    for (size_t i = 0; i < unit->node_count; i++) {
        uint32_t parent = unit->nodes[i].parent;
        uint32_t *next = parent == NO_INDEX ? &next_root : &placed[parent].end;
        uint32_t size = placed[i].first;
        placed[i].first = *next;
        placed[i].end = *next + 1;
        *next += size;
    }
}

int totals_longest_first(const void *left, const void *right) {
    const struct name_total *a = left;
    const struct name_total *b = right;
    if (a->total_ns != b->total_ns)
        return a->total_ns < b->total_ns ? 1 : -1;
    return strcmp(a->name, b->name);
}

/* One thread has one copy of each name, so their addresses tell them apart, and faster. */
static struct name_slot *slot_for(const struct unit *unit, struct name_slot *slots,
                                  const char *name) {
    size_t count = 2 * unit->node_count;
    uint64_t hash =
        unit->thread_count > 1 ? XXH3_64bits(name, strlen(name)) : XXH3_64bits(&name, sizeof name);
    size_t i = (size_t)((hash >> 32) * count >> 32);
    while (slots[i].total && slots[i].total->name != name &&
           (unit->thread_count == 1 || strcmp(slots[i].total->name, name) != 0))
        i = i + 1 < count ? i + 1 : 0;
    return &slots[i];
}

/* Returns whether there was the memory. */
static bool sum_by_name(const struct unit *unit, struct name_total *totals, size_t *count) {
    struct placed_node *placed = calloc(unit->node_count + 1, sizeof *placed);
    uint32_t *walk = calloc(unit->node_count + 1, sizeof *walk);
    struct name_slot *slots = calloc(2 * unit->node_count + 1, sizeof *slots);
    uint64_t *self_ns = totals_self_times(unit);
    bool has_memory = placed && walk && slots && self_ns;
    if (has_memory)
        place_nodes(unit, placed);
    for (uint32_t i = 0; has_memory && i < unit->node_count; i++)
        walk[placed[i].first] = i;
    for (uint32_t step = 0; has_memory && step < unit->node_count; step++) {
        const struct unit_node *node = &unit->nodes[walk[step]];
        if (!unit_node_has_run(node))
            continue;
        struct name_slot *slot = slot_for(unit, slots, node->name);
        if (!slot->total) {
            slot->total = &totals[(*count)++];
            *slot->total = (struct name_total){.name = node->name, .category = node->category};
        }
        struct name_total *total = slot->total;
        total->count += node->count;
        total->self_ns += self_ns[walk[step]];
        if (step >= slot->outermost_end) {
            slot->outermost_end = placed[walk[step]].end;
            total->outermost_count += node->count;
            total->total_ns += node->total_ns;
            total->stalled_ns += node->stalled_ns;
        }
    }
    free(placed);
    free(walk);
    free(slots);
    free(self_ns);
    return has_memory;
}

static struct name_total total_of_includes(const struct unit *unit) {
    struct name_total total = {
        .name = ALL_HEADERS, .category = CATEGORY_FRONTEND, .count = unit->include_count};
    for (size_t i = 0; i < unit->include_count; i++) {
        if (unit->includes[i].parent == NO_INDEX) {
            total.outermost_count++;
            total.total_ns += unit->includes[i].duration_ns + unit->includes[i].lexing.duration_ns;
            total.stalled_ns += unit->includes[i].stalled_ns + unit->includes[i].lexing.stalled_ns;
        }
    }
    return total;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct name_total *)left)->name,
                  ((const struct name_total *)right)->name);
}

/* What clang did not list is taken for self time. */
static size_t add_stated_totals(const struct unit *unit, struct name_total *totals, size_t count) {
    size_t sorted = unit->stated_total_count ? count : 0;
    qsort(totals, sorted, sizeof *totals, by_name);
    for (size_t i = 0; i < unit->stated_total_count; i++) {
        const struct stated_total *stated = &unit->stated_totals[i];
        struct name_total *total = bsearch(&(struct name_total){.name = stated->name}, totals,
                                           sorted, sizeof *totals, by_name);
        if (!total && stated->category != CATEGORY_COUNT &&
            strcmp(stated->name, ALL_HEADERS) != 0) {
            total = &totals[count++];
            *total = (struct name_total){.name = stated->name, .category = stated->category};
        }
        if (total && stated->total_ns >= total->total_ns) {
            total->self_ns += time_less(OWN_TIME(stated), OWN_TIME(total));
            total->stalled_ns = stated->stalled_ns;
            total->total_ns = stated->total_ns;
            total->outermost_count = stated->count;
            total->count = stated->count > total->count ? stated->count : total->count;
        }
    }
    return count;
}

struct name_total *totals_by_name(const struct unit *unit, size_t *count) {
    struct name_total *totals =
        malloc((unit->node_count + unit->stated_total_count + 1) * sizeof *totals);
    *count = 0;
    if (!totals || !sum_by_name(unit, totals, count)) {
        free(totals);
        return NULL;
    }
    *count = add_stated_totals(unit, totals, *count);
    if (unit->include_count)
        totals[(*count)++] = total_of_includes(unit);
    qsort(totals, *count, sizeof *totals, totals_longest_first);
    return totals;
}

static uint64_t open_self_time(const struct unit_event *event, const uint64_t *self_ns) {
    uint64_t ns = event->open ? self_ns[event->node] : 0;
    return ns < event->duration_ns ? ns : event->duration_ns;
}

void totals_fit_to_cpu_time(struct unit *unit, uint64_t cpu_ns) {
    bool has_open = unit->event_count && unit->events[unit->event_count - 1].open;
    uint64_t *self_ns = has_open && cpu_ns ? totals_self_times(unit) : NULL;
    if (!self_ns)
        return;
    uint64_t working_ns = 0;
    uint64_t open_ns = 0;
    for (size_t i = 0; i < unit->node_count; i++)
        working_ns += unit->nodes[i].category == CATEGORY_BLOCKED ? 0 : self_ns[i];
    for (size_t i = 0; i < unit->event_count; i++)
        open_ns += open_self_time(&unit->events[i], self_ns);
    uint64_t excess_ns = time_less(working_ns, cpu_ns);
    double share = excess_ns < open_ns ? (double)excess_ns / (double)open_ns : 1;
    /* A thread's open scopes come together, innermost first. */
    uint64_t inner_ns = 0;
    for (struct unit_event *event = unit->events; event < unit->events + unit->event_count;
         event++) {
        struct unit_node *node = &unit->nodes[event->node];
        if (!event->open)
            continue;
        inner_ns += (uint64_t)(share * (double)open_self_time(event, self_ns));
        node->stalled_ns += inner_ns;
        event->stalled_ns = node->count == 1 ? node->stalled_ns : inner_ns;
        inner_ns = node->parent == NO_INDEX ? 0 : inner_ns;
    }
    free(self_ns);
}
