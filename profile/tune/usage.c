#include "profile/tune/usage.h"

#include "include/times.h"
#include "profile/attribute/headers.h"
#include "profile/toolchain/compilers.h"

/* A shorter instantiation or function is not worth its memory. */
#define SHORTEST_SPENDING_NS 100000

static struct shared_item *item_of(struct usage *self, const struct name *name) {
    AUTO_FREE char *whole = name->kind == COST_HEADER
                                ? path_resolve(self->loading->build.directory, name->row.name)
                                : NULL;
    const char *path =
        whole ? plan_path("", self->view ? view_unspell(self->view, whole) : whole) : NULL;
    uint64_t key[] = {name->kind,
                      map_hash(path ? path : name->row.name, strlen(path ? path : name->row.name))};
    struct shared_item *item = map_get_bytes(&self->items, key, sizeof key);
    if (path && !item->path)
        *item = (struct shared_item){path, arena_copy(&self->items.arena, name->spelling),
                                     name->is_library, .included = {0}};
    if (path)
        item->is_unguarded |= NAME_AS(header, name)->repeated_ns > 0;
    return item;
}

static void add_inclusions(struct usage *self, struct unit_usage *unit, const struct unit *inside) {
    AUTO_FREE struct shared_item **headers = xcalloc(inside->include_count + 1, sizeof(void *));
    for (size_t i = 0; i < inside->include_count; i++)
        headers[i] = item_of(self, headers_resolve(&self->loading->analysis.names, inside,
                                                   inside->includes[i].path));
    ARRAY_FOR_EACH (at, inside->directives, inside->directive_count) {
        if (!at->line || at->target >= inside->include_count)
            continue;
        struct inclusion edge = {at->includer < inside->include_count ? headers[at->includer]
                                                                      : NULL,
                                 headers[at->target]};
        if (!edge.includer || !edge.includer->is_library)
            VECTOR_PUSH(&unit->inclusions, edge);
        else if (!map_find_bytes(&self->edges, &edge, sizeof edge) &&
                 map_get_bytes(&self->edges, &edge, sizeof edge))
            VECTOR_PUSH(&edge.includer->included, edge.header);
    }
}

/* All that happens while a header is read is that header's. */
static void add_spendings(struct usage *self, struct unit_usage *unit, const cost_list *rows,
                          double whole_ns) {
    name_figures spent = {0};
    AUTO_FREE struct name **owners = xcalloc(rows->count, sizeof(void *));
    for (size_t i = 1; i < rows->count; i++) {
        const struct cost *row = &rows->items[i];
        enum cost_kind kind = row->what->kind;
        struct name *outer = owners[row->requester];
        bool is_shared = kind == COST_HEADER || ((kind == COST_TEMPLATE || kind == COST_FUNCTION) &&
                                                 (!outer || outer->kind != COST_HEADER));
        owners[i] = is_shared ? row->what : outer;
        if (owners[i])
            *name_figure(&spent, owners[i]) += row->self_ns + 1;
    }
    for (size_t i = 1; i < rows->count; i++) {
        struct name *name = owners[i];
        if (name &&
            *name_figure(&spent, name) >= (name->kind == COST_HEADER ? 1 : SHORTEST_SPENDING_NS))
            VECTOR_PUSH(&unit->spendings,
                        (struct spending){item_of(self, name),
                                          (double)*name_figure(&spent, name) / whole_ns});
        if (name)
            *name_figure(&spent, name) = 0;
    }
    free(spent.items);
}

/* The analyses behind clang's warnings are no step, and have only rows. */
static void add_remedies(struct unit_usage *unit, const struct cost_table *costs, double whole_ns) {
    const struct remedy *remedies = unit_compiler(costs->unit)->remedies;
    for (size_t i = 0; remedies[i].steps; i++) {
        uint64_t ns = 0;
        VECTOR_FOR_EACH (step, &costs->steps)
            ns += matches_any(step->what->row.name, remedies[i].steps) ? step->self_ns : 0;
        bool is_for_warnings = matches_any(WARNING_ANALYSES, remedies[i].steps);
        for (size_t row = 0; is_for_warnings && row < costs->rows.count; row++) {
            if (strcmp(costs->rows.items[row].what->row.name, WARNING_ANALYSES) == 0)
                ns += costs->rows.items[row].total_ns;
        }
        unit->remedy_shares[i] = (double)ns / whole_ns;
    }
}

static void add_table(void *context, const struct cost_table *costs) {
    struct usage *self = context;
    const struct build_unit *summary = costs->unit;
    const struct step *step =
        *(struct step **)map_find_bytes(&self->loading->steps, &summary, sizeof(void *));
    if (!costs->inside || step->kind != STEP_COMPILE || summary->insides.count > 1 ||
        summary->status != STATUS_OK)
        return;
    struct unit_usage *unit = map_get(&self->units, step->output);
    double whole_ns = (double)summary->cpu_ns + 1;
    unit->spendings.count = unit->inclusions.count = 0;
    add_remedies(unit, costs, whole_ns);
    unit->start_share =
        (double)time_less(summary->cpu_ns, summary->scoped_ns + summary->assembler_ns) / whole_ns;
    add_inclusions(self, unit, costs->inside);
    add_spendings(self, unit, &costs->rows, whole_ns);
}

void usage_watch(struct usage *self, struct recorded *recorded, struct view *view) {
    self->items.value_size = sizeof(struct shared_item);
    self->units.value_size = sizeof(struct unit_usage);
    self->edges.value_size = sizeof(bool);
    self->loading = recorded;
    self->view = view;
    recorded->visitor = (struct cost_visitor){add_table, self};
}

const struct unit_usage *usage_of(const struct usage *self, const struct step *step) {
    static const struct unit_usage none;
    const struct unit_usage *unit = map_find(&self->units, step->output);
    return unit ? unit : &none;
}
