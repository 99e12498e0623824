#include "profile/analyse/include_cut.h"

#define UNCUTTABLE (INT32_MAX / 2)

/* Arcs come in pairs, each the other's way back. The flow runs from the header to the sources. */
struct arc {
    uint32_t to;
    uint32_t next; /* From the same file, or 0. */
    int32_t room;
    const struct name *line;
};

struct network {
    VECTOR(struct arc) arcs;
    uint32_t *first_arcs; /* By a name's index. One more stands for all sources. */
    uint32_t *reached_by;
    uint32_t *queue;
    uint32_t sources;
};

static void add_arcs(struct network *self, uint32_t from, uint32_t to, const struct name *line) {
    for (int way = 0; way < 2; way++) {
        uint32_t *first = &self->first_arcs[way ? to : from];
        VECTOR_PUSH(&self->arcs, (struct arc){way ? from : to, *first,
                                              way    ? 0
                                              : line ? 1
                                                     : UNCUTTABLE,
                                              way ? NULL : line});
        *first = (uint32_t)self->arcs.count - 1;
    }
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
    bool has_line = false;
    for (uint32_t file = self->sources; file != start;
         file = self->arcs.items[self->reached_by[file] ^ 1].to) {
        has_line |= self->arcs.items[self->reached_by[file]].room-- < UNCUTTABLE / 2;
        self->arcs.items[self->reached_by[file] ^ 1].room++;
    }
    return has_line;
}

table include_cut_find(const struct include_graph *graph, const struct names *names,
                       const struct name *header) {
    AUTO_FREE uint32_t *room = xcalloc(3 * ((size_t)names->count + 1), sizeof *room);
    struct network self = {
        {0}, room, room + names->count + 1, room + 2 * ((size_t)names->count + 1), names->count};
    VECTOR_PUSH(&self.arcs, (struct arc){0});
    VECTOR_PUSH(&self.arcs, (struct arc){0});
    VECTOR_FOR_EACH (item, &graph->edges.values) {
        const struct include_edge *edge = *item;
        add_arcs(&self, edge->header->index, edge->includer->index, edge->line);
        if (edge->is_in_source)
            add_arcs(&self, edge->includer->index, self.sources, NULL);
    }
    size_t count = search(&self, header->index);
    while (self.reached_by[self.sources] && augment(&self, header->index)) {
        while (count)
            self.reached_by[self.queue[--count]] = 0;
        count = search(&self, header->index);
    }
    table lines = {0};
    for (size_t at = 2; at < self.arcs.count && !self.reached_by[self.sources]; at += 2) {
        const struct arc *arc = &self.arcs.items[at];
        if (arc->line && self.reached_by[arc[1].to] && !self.reached_by[arc->to])
            VECTOR_PUSH(&lines, (struct row *)&arc->line->row);
    }
    free(self.arcs.items);
    return lines;
}
