#include "profile/graph/include_cut.h"

#define UNCUTTABLE (INT32_MAX / 2)

/* Arcs come in pairs, each the other's way back. The flow runs from the header to the sources. */
struct arc {
    uint32_t to;
    uint32_t next; /* From the same file, or 0. */
    int32_t room;
};

struct network {
    VECTOR(struct arc) arcs;
    uint32_t *first_arcs; /* By a name's index. One more stands for all sources. */
    uint32_t *reached_by;
    uint32_t *queue;
    uint32_t *is_source;
    uint32_t *arcs_to_sources; /* A file has one for all its lines there, which can be very many. */
    uint32_t sources;
};

static uint32_t node_of(const struct network *self, const struct name *file) {
    return self->is_source[file->index] ? self->sources : file->index;
}

static void add_edge(struct network *self, const struct include_edge *edge) {
    uint32_t from = node_of(self, edge->header);
    uint32_t to = node_of(self, edge->includer);
    uint32_t *known = to == self->sources ? &self->arcs_to_sources[from] : &(uint32_t){0};
    for (int way = *known ? 2 : 0; way < 2; way++) {
        uint32_t *first = &self->first_arcs[way ? to : from];
        VECTOR_PUSH(&self->arcs, (struct arc){way ? from : to, *first, 0});
        *first = (uint32_t)self->arcs.count - 1;
        *known = way ? *known : *first;
    }
    int32_t *room = &self->arcs.items[*known].room;
    *room = edge->line && *room < UNCUTTABLE ? *room + 1 : UNCUTTABLE;
}

/* Marks all that can still be reached, and returns how many those are in the queue. */
static size_t search(struct network *self, uint32_t start) {
    size_t count = 0;
    self->reached_by[self->queue[count++] = start] = 1;
    for (size_t i = 0; i < count && !self->reached_by[self->sources]; i++) {
        for (uint32_t at = self->first_arcs[self->queue[i]]; at; at = self->arcs.items[at].next) {
            const struct arc *arc = &self->arcs.items[at];
            if (arc->room > 0 && !self->reached_by[arc->to])
                self->reached_by[self->queue[count++] = arc->to] = at;
        }
    }
    return count;
}

/* Returns whether the path has a line to cut. */
static bool augment(struct network *self, uint32_t start) {
    struct arc *arcs = self->arcs.items;
    int32_t flow = UNCUTTABLE;
    for (uint32_t file = self->sources; file != start; file = arcs[self->reached_by[file] ^ 1].to)
        flow = arcs[self->reached_by[file]].room < flow ? arcs[self->reached_by[file]].room : flow;
    if (flow > UNCUTTABLE / 2)
        return false;
    for (uint32_t file = self->sources; file != start; file = arcs[self->reached_by[file] ^ 1].to) {
        arcs[self->reached_by[file]].room -= flow;
        arcs[self->reached_by[file] ^ 1].room += flow;
    }
    return true;
}

table include_cut_find(const struct include_graph *graph, const struct names *names,
                       const struct name *header) {
    table lines = {0};
    if (!header->row.count)
        return lines;
    size_t size = (size_t)names->count + 1;
    AUTO_FREE uint32_t *room = xcalloc(5 * size, sizeof *room);
    struct network self = {
        {0}, room, room + size, room + 2 * size, room + 3 * size, room + 4 * size, names->count};
    VECTOR_PUSH(&self.arcs, (struct arc){0});
    VECTOR_PUSH(&self.arcs, (struct arc){0});
    VECTOR_FOR_EACH (item, &graph->edges.values) {
        const struct include_edge *edge = *item;
        self.is_source[edge->includer->index] |= edge->is_in_source;
    }
    VECTOR_FOR_EACH (edge, &graph->edges.values)
        add_edge(&self, *edge);
    uint32_t start = node_of(&self, header);
    size_t count = search(&self, start);
    while (self.reached_by[self.sources] && augment(&self, start)) {
        while (count)
            self.reached_by[self.queue[--count]] = 0;
        count = search(&self, start);
    }
    for (size_t i = 0; i < graph->edges.values.count && !self.reached_by[self.sources]; i++) {
        const struct include_edge *edge = graph->edges.values.items[i];
        if (edge->line && self.reached_by[node_of(&self, edge->header)] &&
            !self.reached_by[node_of(&self, edge->includer)])
            VECTOR_PUSH(&lines, (struct row *)&edge->line->row);
    }
    free(self.arcs.items);
    return lines;
}
