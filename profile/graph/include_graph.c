#include "profile/graph/include_graph.h"

#include "profile/attribute/headers.h"

/* Real graphs settle in two or three rounds. */
#define MOST_ROUNDS 64
/* A header with less of a unit than this is no finding, and needs no line. */
#define SLIGHTEST_DIVISOR 200

/* Files are numbered as they are first visited, from the source file's 0, so a dominator comes
 * first. */
struct file {
    struct name *name;
    uint32_t dominator;
    uint32_t ways_in;       /* The edges to it from files that it does not dominate, */
    struct name *only_line; /* and the line of the only one. */
    uint32_t cut_at; /* Itself if it has that line, or else the nearest dominator that has; or 0. */
    enum {
        UNNEEDED,
        NEEDED_BY_INCLUDER,
        NEEDED
    } need;
    uint32_t visits;
    uint64_t total_ns;
    uint64_t last_visit_ns; /* Without the headers in it. */
    uint64_t dominated_ns;
};

struct edge {
    uint32_t from;
    uint32_t to;
    struct name *line;
    bool is_visit;
};

struct unit_graph {
    VECTOR(struct file) files;
    VECTOR(struct edge) edges;
    VECTOR(const struct cost *) visits;
    name_figures *numbers;
};

void include_graph_init(struct include_graph *graph) {
    *graph = (struct include_graph){MAP_OF(struct include_edge), MAP_OF(struct include_cut), {0}};
}

void include_graph_free(struct include_graph *graph) {
    map_free(&graph->edges);
    map_free(&graph->cuts);
    free(graph->file_numbers.items);
}

static uint32_t number_of(const struct unit_graph *self, const struct name *name) {
    return name && name->kind == COST_HEADER ? (uint32_t)*name_figure(self->numbers, name) : 0;
}

static void add_files(struct unit_graph *self, struct name *source,
                      const struct cost_table *costs) {
    const struct cost *rows = costs->rows.items;
    VECTOR_PUSH(&self->files, (struct file){.name = source});
    VECTOR_FOR_EACH (row, &costs->rows) {
        if (row->what->kind != COST_HEADER)
            continue;
        VECTOR_PUSH(&self->visits, row);
        if (!number_of(self, row->what)) {
            uint32_t includer = number_of(self, rows[row->requester].what);
            *name_figure(self->numbers, row->what) = self->files.count;
            VECTOR_PUSH(&self->files, (struct file){row->what, .dominator = includer});
        }
        uint64_t own_ns = row->total_ns;
        for (const struct cost *inner = row + 1; inner < rows + row->end; inner = rows + inner->end)
            own_ns -= inner->what->kind == COST_HEADER ? inner->total_ns : 0;
        struct file *file = &self->files.items[number_of(self, row->what)];
        NAME_AS(header, row->what)->repeated_ns += file->visits++ ? own_ns : 0;
        file->total_ns += row->repeats ? 0 : row->total_ns;
        file->dominated_ns += file->last_visit_ns = own_ns;
    }
    /* What a file's declarations leave for later goes with it too. LLVM only gets what is used. */
    VECTOR_FOR_EACH (row, &costs->rows) {
        if (row->what->kind == COST_PLACE && rows[row->requester].what->kind == COST_FRONT_END)
            self->files.items[number_of(self, row->what->file)].dominated_ns += row->total_ns;
    }
}

static void add_edges(struct unit_graph *self, struct include_graph *graph, struct names *names,
                      const struct cost_table *costs) {
    const struct unit *inside = costs->inside;
    AUTO_FREE bool *is_entered = xcalloc(inside->include_count + 1, sizeof *is_entered);
    for (size_t i = 0; i < inside->directive_count; i++) {
        const struct unit_directive *at = &inside->directives[i];
        if (at->target >= self->visits.count)
            continue;
        const struct cost *visit = self->visits.items[at->target];
        struct edge edge = {
            at->includer == NO_INDEX ? 0 : number_of(self, self->visits.items[at->includer]->what),
            number_of(self, visit->what), NULL, !is_entered[at->target]};
        const struct name *includer = self->files.items[edge.from].name;
        if (at->line && (!edge.from || !includer->is_library))
            edge.line =
                names_get_at(names, COST_INCLUDE, includer, at->line, visit->what->row.name);
        struct include_edge *known = map_get_bytes(
            &graph->edges, (uint32_t[]){includer->index, at->line, visit->what->index},
            3 * sizeof at->line);
        *known = (struct include_edge){includer,
                                       visit->what,
                                       edge.line,
                                       at->line,
                                       known->is_in_source || !edge.from,
                                       known->row,
                                       known->visits + edge.is_visit};
        for (struct row **row =
                 (struct row *[]){&known->row, edge.line ? &edge.line->row : NULL, NULL};
             *row; row++) {
            (*row)->count++;
            (*row)->total_ns += edge.is_visit && !visit->repeats ? visit->total_ns : 0;
            row_count_unit(*row, costs->unit);
        }
        if (edge.line)
            edge.line->spelling = visit->what->spelling;
        is_entered[at->target] = true;
        VECTOR_PUSH(&self->edges, edge);
    }
}

static uint32_t common_dominator(const struct file *files, uint32_t a, uint32_t b) {
    while (a != b) {
        uint32_t *later = a > b ? &a : &b;
        *later = files[*later].dominator;
    }
    return a;
}

/* Each file starts under its first includer, and moves up until it is above all its ways in. */
static bool find_dominators(struct unit_graph *self) {
    struct file *files = self->files.items;
    bool has_moved = true;
    for (int round = 0; has_moved && round < MOST_ROUNDS; round++) {
        has_moved = false;
        VECTOR_FOR_EACH (edge, &self->edges) {
            uint32_t dominator = common_dominator(files, files[edge->to].dominator, edge->from);
            has_moved |= dominator != files[edge->to].dominator;
            files[edge->to].dominator = dominator;
        }
    }
    VECTOR_FOR_EACH (edge, &self->edges) {
        struct file *file = &files[edge->to];
        /* A file that is read again passes its lines again. */
        if (common_dominator(files, edge->to, edge->from) != edge->to &&
            (!edge->line || edge->line != file->only_line))
            file->only_line = file->ways_in++ ? NULL : edge->line;
    }
    return !has_moved;
}

/* Only a template or an inline function shows that it is used. */
static void find_needs(struct unit_graph *self, const struct cost_table *costs) {
    struct file *files = self->files.items;
    VECTOR_FOR_EACH (row, &costs->rows) {
        if (row->what->kind != COST_TEMPLATE && row->what->kind != COST_FUNCTION)
            continue;
        const struct cost *requester = &costs->rows.items[row->requester];
        requester = requester->what->kind == COST_MACRO ? &costs->rows.items[requester->requester]
                                                        : requester;
        const struct name *in = requester->what->set->file;
        if (!in || in->is_library)
            continue;
        uint32_t user = number_of(self, in);
        uint32_t used = number_of(self, row->what->file ? row->what->file : row->what->set->file);
        for (uint32_t common = common_dominator(files, user, used); used != common;
             used = files[used].dominator) {
            bool is_includer = user && files[used].only_line && files[used].only_line->file == in;
            files[used].need =
                is_includer && files[used].need != NEEDED ? NEEDED_BY_INCLUDER : NEEDED;
        }
    }
}

static void add_savings(struct unit_graph *self, struct include_graph *graph, uint64_t unit_ns) {
    struct file *files = self->files.items;
    for (size_t i = self->files.count; i-- > 1;) {
        files[files[i].dominator].dominated_ns += files[i].dominated_ns;
        if (!files[i].only_line)
            continue;
        NAME_AS(include_line, files[i].only_line)->saving_ns += files[i].dominated_ns;
        NAME_AS(include_line, files[i].only_line)->needing_units += files[i].need != UNNEEDED;
    }
    /* A header that has no guard costs again at each of its lines. */
    VECTOR_FOR_EACH (edge, &self->edges) {
        if (edge->line && edge->is_visit && !files[edge->to].only_line &&
            files[edge->to].visits > 1)
            NAME_AS(include_line, edge->line)->saving_ns += files[edge->to].last_visit_ns;
    }
    for (struct file *file = files + 1; file < files + self->files.count; file++) {
        file->cut_at = file->only_line ? (uint32_t)(file - files) : files[file->dominator].cut_at;
        const struct file *top = &files[file->cut_at];
        if (!file->cut_at || file->total_ns < unit_ns / SLIGHTEST_DIVISOR)
            continue;
        struct include_cut *cut =
            map_get_bytes(&graph->cuts, (uint32_t[]){file->name->index, top->only_line->index},
                          2 * sizeof(uint32_t));
        *cut = (struct include_cut){
            file->name, top->only_line, cut->removed_ns + file->total_ns,
            cut->unneeded_ns + (top->need == UNNEEDED ? top->dominated_ns : 0),
            cut->movable_ns + (top->need == NEEDED_BY_INCLUDER ? top->dominated_ns : 0)};
    }
}

void include_graph_add(struct include_graph *graph, struct names *names,
                       const struct cost_table *costs) {
    if (!costs->inside || !costs->inside->include_count)
        return;
    struct unit_graph self = {.numbers = &graph->file_numbers};
    add_files(&self, headers_resolve(names, costs->inside, costs->inside->name), costs);
    add_edges(&self, graph, names, costs);
    if (find_dominators(&self)) {
        find_needs(&self, costs);
        add_savings(&self, graph, costs->rows.items->total_ns);
    }
    VECTOR_FOR_EACH (file, &self.files)
        *name_figure(self.numbers, file->name) = 0;
    free(self.files.items);
    free(self.edges.items);
    free(self.visits.items);
}

struct include_cut include_graph_best_cut(const struct include_graph *graph,
                                          const struct name *header) {
    struct include_cut best = {0};
    VECTOR_FOR_EACH (item, &graph->cuts.values) {
        const struct include_cut *cut = *item;
        if (cut->header == header && cut->removed_ns > best.removed_ns)
            best = *cut;
    }
    return best;
}
