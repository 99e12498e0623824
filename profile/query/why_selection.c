#include "profile/query/why_selection.h"

#include "profile/attribute/debug_cost.h"
#include "profile/attribute/headers.h"
#include "profile/model/events.h"
#include "profile/query/subject.h"
#include "profile/query/why_compiler_functions.h"
#include "profile/query/why_sizes.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"

/* Of a deeper stack, the middle is left out. */
#define STEPS_AT_EACH_END 4
/* In a vast build, a table is cut back to so many of its costliest rows, every so many tables. */
#define ROWS_KEPT 500
#define CUT_INTERVAL 128

/* The table that lists a kind as a part of another, or 0. */
static const int part_tables[COST_KIND_COUNT] = {
    [COST_FRONT_END] = WHY_SIDES,
    [COST_BACK_END] = WHY_SIDES,
    [COST_PLACE] = WHY_PLACES,
    [COST_MACRO] = WHY_MACROS,
    [COST_HEADER] = WHY_HEADERS,
    [COST_CONSTANT] = WHY_CONSTANTS,
    [COST_TEMPLATE] = WHY_TEMPLATES,
    [COST_FUNCTION] = WHY_FUNCTIONS,
    [COST_ITEM] = WHY_ITEMS,
    [COST_WAITING] = WHY_PHASES,
    [COST_PHASE] = WHY_PHASES,
    [COST_PASS] = WHY_PASSES,
    [COST_CODEGEN_UNIT] = WHY_CODEGEN_UNITS,
};

static const struct name *unit_of(const struct cost_table *costs) {
    return costs->rows.items->what;
}

/* The line, or else the file, that asked for the row. */
static void add_origin(struct why_way *way, const struct cost_table *costs,
                       const struct cost *row) {
    const struct cost *at = &costs->rows.items[row->requester];
    while (at->what->kind == COST_MACRO || cost_is_step(at->what->kind))
        at = &costs->rows.items[at->requester];
    const struct name *requester = at->what;
    AUTO_FREE char *line =
        requester->kind == COST_PLACE && requester->file
            ? text_format("%s:%u, in %s", requester->file->spelling,
                          row->line ? row->line : requester->line, requester->spelling)
            : NULL;
    if (requester->kind == COST_HEADER || requester->kind == COST_PLACE)
        why_way_add(way, "", line ? line : requester->spelling, requester);
    else
        why_way_add(way, "", costs->unit->name, unit_of(costs));
}

/* One step to a line, outermost first. */
static void add_stack(struct selection *self, const struct cost_table *costs,
                      const struct cost *row) {
    const struct cost *rows = costs->rows.items;
    VECTOR(const struct name *) sets = {0};
    const struct cost *at = row;
    while (rows[at->requester].what->kind == COST_TEMPLATE ||
           rows[at->requester].what->kind == COST_CONSTANT) {
        at = &rows[at->requester];
        if (sets.count == 0 || sets.items[sets.count - 1] != at->what->set)
            VECTOR_PUSH(&sets, at->what->set);
    }
    struct why_way way = {0};
    add_origin(&way, costs, at);
    for (size_t i = sets.count; i-- > 0;) {
        AUTO_FREE char *place = sets.items[i]->is_library ? NULL : name_place(sets.items[i]);
        AUTO_FREE char *text = concat(sets.items[i]->row.name, place ? ", at " : "", place, NULL);
        if (i < STEPS_AT_EACH_END || i + STEPS_AT_EACH_END >= sets.count)
            why_way_add(&way, "\n", text, sets.items[i]);
        else if (i == STEPS_AT_EACH_END)
            why_way_add(&way, "\n", "...", NULL);
    }
    selection_charge(selection_row_along(&self->tables[WHY_STACKS], &way), 1, row->total_ns);
    free(sets.items);
}

static void add_chain(struct selection *self, const struct cost_table *costs,
                      const struct cost *row) {
    const struct name *includers[DEEPEST_INCLUDE];
    size_t count = 0;
    for (const struct cost *at = &costs->rows.items[row->requester];
         at->what->kind == COST_HEADER && count < DEEPEST_INCLUDE;
         at = &costs->rows.items[at->requester])
        includers[count++] = at->what;
    struct why_way way = {0};
    if (self->subject->row.units == 1)
        why_way_add(&way, "", path_last(costs->unit->name), unit_of(costs));
    else
        why_way_add(&way, "", "(the source file)", NULL);
    while (count--) {
        AUTO_FREE char *text = headers_prepend(xstrdup(""), includers[count]);
        why_way_add(&way, " > ", text, includers[count]);
    }
    selection_charge(selection_row_along(&self->tables[WHY_CHAINS], &way), 1, row->total_ns);
}

static void add_side(struct selection *self, enum cost_kind side, uint64_t count, uint64_t ns) {
    selection_charge(selection_row_called(&self->tables[WHY_SIDES], cost_kind_name(side), NULL),
                     count, ns);
}

static void add_payer(struct selection *self, const struct cost_table *costs, uint64_t count,
                      uint64_t ns) {
    selection_charge(selection_row_of(&self->tables[WHY_UNITS], unit_of(costs)), count, ns);
}

static void add_part(struct selection *self, const struct cost *part) {
    int list = part_tables[part->what->kind];
    if (list == WHY_SIDES && part->total_ns)
        add_side(self, part->what->kind, part->count, part->total_ns);
    else if (list && part->total_ns)
        selection_charge(selection_row_of(&self->tables[list], part->what->set), part->count,
                         part->total_ns);
}

static void select_row(struct selection *self, const struct cost_table *costs,
                       const struct cost *row) {
    enum cost_kind kind = row->what->kind;
    add_payer(self, costs, row->count, row->total_ns);
    if (kind == COST_HEADER)
        add_chain(self, costs, row);
    else if (kind == COST_TEMPLATE || kind == COST_CONSTANT || kind == COST_WAITING ||
             (kind == COST_MACRO && !build_unit_is_crate(costs->unit)) ||
             (kind == COST_FUNCTION && costs->rows.items[row->requester].what->kind == COST_PLACE))
        add_stack(self, costs, row);
    else if (kind == COST_PLACE)
        add_side(self,
                 costs->rows.items[row->requester].what->kind == COST_BACK_END ? COST_BACK_END
                                                                               : COST_FRONT_END,
                 0, row->total_ns);
    for (const struct cost *part = row + 1; part < costs->rows.items + row->end;) {
        bool is_subject = cost_is_of(part, self->subject);
        if (!is_subject && (kind != COST_UNIT || part_tables[part->what->kind] != WHY_PHASES))
            add_part(self, part);
        part = is_subject || part_tables[part->what->kind] == WHY_SIDES ||
                       part_tables[part->what->kind] == WHY_PLACES ||
                       part_tables[part->what->kind] == WHY_MACROS
                   ? part + 1
                   : costs->rows.items + part->end;
    }
    for (size_t i = 0; kind == COST_UNIT && i < costs->steps.count; i++)
        add_part(self, &costs->steps.items[i]);
}

struct listed_runs {
    const struct selector *selector;
    const struct cost_table *costs;
};

/* A run for an item or a function counts as in that one's own view: without the runs inside it,
 * which may be for others. */
static void select_run(struct walk *walk) {
    const struct listed_runs *runs = walk->context;
    const struct names *names = runs->selector->names;
    const struct walk_frame *run = walk_current(walk);
    for (enum cost_kind kind = COST_PHASE; run->event->detail[0] && kind <= COST_PASS; kind++) {
        struct selection *selection =
            selection_of(runs->selector, map_find(&names->of[kind], run->node->name));
        if (!selection)
            continue;
        AUTO_FREE char *detail = demangle_within(run->event->detail);
        const struct name *name =
            subject_of_detail(names, runs->costs->unit, run->node->category, run->event->detail);
        uint64_t inner_ns = name && run->node->category != CATEGORY_TEMPLATE
                                ? time_less(run->children_ns, run->children_stalled_ns)
                                : 0;
        selection_charge(selection_row_called(&selection->tables[WHY_DETAILS], detail, name), 1,
                         time_less(OWN_DURATION(run->event), inner_ns));
    }
}

static void select_steps(const struct selector *self, const struct cost_table *costs) {
    bool has_step = false;
    VECTOR_FOR_EACH (step, &costs->steps) {
        struct selection *selection = selection_of(self, step->what);
        has_step |= selection != NULL;
        if (selection)
            add_payer(selection, costs, step->count, step->total_ns);
    }
    if (has_step && costs->inside)
        events_walk(costs->inside, NULL, select_run, &(struct listed_runs){self, costs});
}

/* A link's estimate is of the whole, and a compile's is the sum of its steps'. */
static void select_debug_information(struct selection *self, const struct cost_table *costs) {
    uint64_t ns = debug_cost(costs);
    if (!ns)
        return;
    add_payer(self, costs, 0, ns);
    if (costs->unit->kind == UNIT_LINK) {
        selection_charge(selection_row_called(&self->tables[WHY_PHASES], "linking", NULL), 0, ns);
        return;
    }
    VECTOR_FOR_EACH (step, &costs->steps) {
        struct cost_table alone = *costs;
        alone.steps = (cost_list){step, 1, 1};
        uint64_t step_ns = debug_cost(&alone);
        struct map *rows = &self->tables[step->what->kind == COST_PASS ? WHY_PASSES : WHY_PHASES];
        if (step_ns)
            selection_charge(selection_row_of(rows, step->what), 0, step_ns);
    }
}

static void cut_back(struct selection *self, size_t which) {
    struct map *all = &self->tables[which];
    struct map kept = MAP_OF(struct why_row);
    table rows = {0};
    table_append(&rows, all);
    table_keep_top(&rows, ROWS_KEPT);
    VECTOR_FOR_EACH (row, &rows)
        selection_charge(selection_row_like(&kept, (struct why_row *)*row), (*row)->count,
                         (*row)->total_ns);
    self->dropped[which] += all->values.count - rows.count;
    free(rows.items);
    map_free(all);
    *all = kept;
}

static void bound_tables(struct selector *self) {
    if (!self->names->are_full || ++self->tables_seen % CUT_INTERVAL)
        return;
    VECTOR_FOR_EACH (selection, &self->all) {
        for (size_t i = 0; i < WHY_TABLE_COUNT; i++) {
            if ((*selection)->tables[i].values.count > 2 * ROWS_KEPT)
                cut_back(*selection, i);
        }
    }
}

static void select_rows(void *context, const struct cost_table *costs) {
    struct selector *self = context;
    bound_tables(self);
    select_steps(self, costs);
    struct selection *debugging =
        selection_of(self, map_find(&self->names->of[COST_STAGE], DEBUG_INFORMATION));
    if (debugging)
        select_debug_information(debugging, costs);
    for (size_t i = 0; i < costs->rows.count; i++) {
        const struct cost *row = &costs->rows.items[i];
        struct selection *selections[] = {selection_of(self, row->what),
                                          selection_of(self, row->what->set)};
        for (size_t which = 0; which < COUNT_OF(selections) && !cost_is_step(row->what->kind);
             which++) {
            if (selections[which] && self->rows_seen + i >= selections[which]->selected_until) {
                selections[which]->selected_until = self->rows_seen + row->end;
                select_row(selections[which], costs, row);
            }
        }
    }
    self->rows_seen += costs->rows.count;
    if (costs->inside) {
        why_compiler_functions_select_unit(self, costs);
        why_sizes_select(self, costs);
    }
}

/* A header's rows have only what it is the first to include, and a source has none. */
static void add_edges(const struct selector *self, const struct include_graph *graph) {
    VECTOR_FOR_EACH (item, &graph->edges.values) {
        const struct include_edge *edge = *item;
        struct selection *header = selection_of(self, edge->header);
        struct selection *includer = edge->number ? selection_of(self, edge->includer) : NULL;
        AUTO_FREE char *line = !header ? NULL
                               : edge->number
                                   ? text_format("%s:%u", edge->includer->spelling, edge->number)
                                   : xstrdup("the command line");
        if (line)
            selection_charge(selection_row_called(&header->tables[WHY_INCLUDERS], line,
                                                  edge->number ? edge->includer : NULL),
                             edge->row.units, edge->row.total_ns);
        if (includer)
            selection_charge(selection_row_of(&includer->tables[WHY_HEADERS], edge->header),
                             edge->is_in_source ? edge->row.units : 0,
                             edge->is_in_source ? edge->row.total_ns : 0);
    }
}

/* A set of one function is explained as that function. */
static void add_instances(struct selector *self, enum cost_kind kind) {
    VECTOR_FOR_EACH (item, &self->names->of[kind].values) {
        struct name *instance = *item;
        struct selection *set = instance->row.count && instance->set != instance
                                    ? selection_of(self, instance->set)
                                    : NULL;
        if (set && kind == COST_FUNCTION && instance->set->instances == 1)
            set->subject = instance;
        else if (set)
            selection_charge(selection_row_of(&set->tables[WHY_INSTANCES], instance),
                             instance->row.count, instance->row.total_ns);
    }
}

selection_list selections_make(struct analysis *analysis, struct build *build,
                               const table *subjects) {
    struct selector self = {&analysis->names, xcalloc(analysis->names.count + 1, sizeof(void *)),
                            .name_count = analysis->names.count};
    VECTOR_FOR_EACH (row, subjects) {
        struct selection *selection = xcalloc(1, sizeof *selection);
        *selection = (struct selection){self.names, .subject = (const struct name *)*row};
        for (size_t i = 0; i < WHY_TABLE_COUNT; i++)
            selection->tables[i] = MAP_OF(struct why_row);
        VECTOR_PUSH(&self.all, self.of_name[selection->subject->index] = selection);
    }
    add_instances(&self, COST_FUNCTION);
    add_instances(&self, COST_TEMPLATE);
    add_edges(&self, &analysis->includes);
    why_compiler_functions_select_stacks(&self);
    analysis_revisit(analysis, build, (struct cost_visitor){select_rows, &self});
    free(self.of_name);
    return self.all;
}
