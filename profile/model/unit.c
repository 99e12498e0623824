#include "profile/model/unit.h"

#include "profile/util/utf8.h"

#include <stdlib.h>
#include <string.h>

#define TEXT_BLOCK (8 << 10)

struct unit_block {
    struct unit_block *previous;
    max_align_t bytes[];
};

void unit_init(struct unit *unit) {
    *unit = (struct unit){.name = "",
                          .output = "",
                          .tool = "",
                          .directory = "",
                          .host = "",
                          .harvest = "",
                          .precompiled = "",
                          .crate_kind = "",
                          .crate_version = "",
                          .package = "",
                          .reuse = ""};
}

void unit_free(struct unit *unit) {
    free(unit->totals);
    unit->totals = NULL;
    unit->spare_size = 0;
    while (unit->blocks) {
        struct unit_block *block = unit->blocks;
        unit->blocks = block->previous;
        free(block);
    }
}

static void *add_block(struct unit *unit, struct unit_block *block) {
    if (!block)
        return NULL;
    block->previous = unit->blocks;
    unit->blocks = block;
    return block->bytes;
}

void *unit_allocate_bytes(struct unit *unit, size_t size) {
    return size > SIZE_MAX / 2 ? NULL : add_block(unit, malloc(sizeof(struct unit_block) + size));
}

void *unit_allocate(struct unit *unit, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    return add_block(unit, calloc(1, sizeof(struct unit_block) + bytes));
}

/* A trace has thousands of short texts. */
static char *allocate_text(struct unit *unit, size_t size) {
    if (size > unit->spare_size) {
        unit->spare_size = size > TEXT_BLOCK ? size : TEXT_BLOCK;
        unit->spare = unit_allocate(unit, unit->spare_size, 1);
        unit->spare_size = unit->spare ? unit->spare_size : 0;
    }
    if (!unit->spare)
        return NULL;
    unit->spare_size -= size;
    return unit->spare + unit->spare_size;
}

const char *unit_copy_text(struct unit *unit, const char *bytes, size_t size) {
    bool is_text = utf8_is_text(bytes, size);
    char *text =
        allocate_text(unit, (is_text ? size : utf8_repair(NULL, bytes, size, unit->repair)) + 1);
    if (text && is_text)
        memcpy(text, bytes, size);
    else if (text)
        utf8_repair(text, bytes, size, unit->repair);
    return text;
}

const char *unit_check_nesting(const struct unit *unit) {
    uint32_t *depths = calloc(unit->node_count + unit->include_count + 1, sizeof *depths);
    if (!depths)
        return "there is not enough memory to read it";
    uint32_t deepest = 0;
    for (size_t i = 0; i < unit->node_count + unit->include_count; i++) {
        size_t first = i < unit->node_count ? 0 : unit->node_count;
        uint32_t parent =
            i < unit->node_count ? unit->nodes[i].parent : unit->includes[i - first].parent;
        depths[i] = parent == NO_INDEX ? 1 : depths[first + parent] + 1;
        deepest = depths[i] > deepest ? depths[i] : deepest;
    }
    free(depths);
    return deepest > DEEPEST_NESTING ? TOO_DEEP : NULL;
}

void unit_settle(struct unit *unit, uint64_t wall_ns) {
    if (wall_ns > unit->wall_ns)
        unit->wall_ns = wall_ns;
    /* An include that was left open must not outlast the scope that spans the compile. */
    uint64_t last_end_ns = 0;
    bool has_open = false;
    for (size_t i = 0; i < unit->event_count; i++) {
        struct unit_event *event = &unit->events[i];
        if (event->open) {
            has_open = true;
            event->duration_ns = time_less(unit->wall_ns, event->start_ns);
            unit->nodes[event->node].count++;
            unit->nodes[event->node].total_ns += event->duration_ns;
        }
        if (event->start_ns + event->duration_ns > last_end_ns)
            last_end_ns = event->start_ns + event->duration_ns;
    }
    /* An open scope has not yet counted the stalls of those that ended inside it. */
    uint64_t *stalls = has_open ? unit_allocate(unit, unit->node_count, sizeof *stalls) : NULL;
    for (size_t i = unit->node_count; stalls && i-- > 0;) {
        struct unit_node *node = &unit->nodes[i];
        node->stalled_ns = stalls[i] > node->stalled_ns ? stalls[i] : node->stalled_ns;
        if (node->parent != NO_INDEX)
            stalls[node->parent] += node->stalled_ns;
    }
    for (size_t i = 0; i < unit->include_count; i++) {
        struct unit_include *include = &unit->includes[i];
        if (include->open)
            include->duration_ns = time_less(last_end_ns, include->start_ns);
    }
}

const char *status_name(enum status status) {
    static const char *const names[] = {[STATUS_OK] = "ok",
                                        [STATUS_FAILED] = "failed",
                                        [STATUS_KILLED] = "killed",
                                        [STATUS_RUNNING] = "running"};
    return names[status];
}
