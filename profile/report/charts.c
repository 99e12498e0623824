#include "profile/report/charts.h"

#include "profile/export/lanes.h"
#include "profile/model/arguments.h"
#include "profile/tools/tools.h"

/* More than this makes the page slow to open, and adds only what is too thin to see. */
#define MOST_PROCESS_BARS 30000
#define THINNEST_FLAME_DIVISOR 20000
/* A lane's processes are drawn this deep. */
#define DEEPEST_IN_LANE 6
#define LONGEST_COMMAND 300

static void add_clang_phases(struct charts *charts, const struct process *process,
                             const struct unit *unit) {
    uint64_t lead_ns = time_less(unit->start_epoch_ns, process->start_epoch_ns);
    for (size_t i = 0; i < unit->event_count; i++) {
        const struct unit_event *event = &unit->events[i];
        const struct unit_node *node = &unit->nodes[event->node];
        bool is_backend = strcmp(node->name, "Backend") == 0;
        if (node->thread == 0 && (is_backend || strcmp(node->name, "Frontend") == 0) &&
            (node->parent == NO_INDEX || unit->nodes[node->parent].category == CATEGORY_COMPILER))
            VECTOR_PUSH(&charts->phases,
                        (struct phase_bar){process, is_backend, lead_ns + event->start_ns,
                                           event->duration_ns});
    }
}

/* A crate's two sides overlap, so its bar turns as LLVM first starts. */
static void add_crate_phases(struct charts *charts, const struct build_unit *summary) {
    uint64_t start_ns = summary->wall_ns;
    uint64_t end_ns = 0;
    VECTOR_FOR_EACH (span, &summary->thread_spans) {
        if (span->threads > 0 && span->start_ns < start_ns)
            start_ns = span->start_ns;
        if (span->threads > 0 && span->start_ns + span->duration_ns > end_ns)
            end_ns = span->start_ns + span->duration_ns;
    }
    VECTOR_PUSH(&charts->phases, (struct phase_bar){summary->process, false, 0, start_ns});
    if (end_ns > start_ns)
        VECTOR_PUSH(&charts->phases,
                    (struct phase_bar){summary->process, true, start_ns, end_ns - start_ns});
}

static void visit_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct charts *charts = context;
    stacks_add_unit(&charts->scopes, summary, unit);
    if (unit_is_crate(unit))
        add_crate_phases(charts, summary);
    else
        add_clang_phases(charts, unit->process, unit);
}

void charts_init(struct charts *charts, struct report *report) {
    *charts = (struct charts){.scopes = {.content = PATH_TREE_ALL}};
    report->visitor = (struct unit_visitor){visit_unit, charts};
}

void charts_free(struct charts *charts) {
    path_tree_free(&charts->scopes.tree);
    free(charts->phases.items);
}

static void add_bar(json_t *bars, size_t row, uint64_t start_ns, uint64_t length_ns,
                    const char *kind, const char *label, const char *note) {
    json_array_append_new(bars,
                          must(json_pack("[IIIsss]", (json_int_t)row, (json_int_t)(start_ns / 1000),
                                         (json_int_t)(length_ns / 1000), kind, label, note)));
}

static int longest_first(const void *left, const void *right) {
    const struct process *a = *(const struct process *const *)left;
    const struct process *b = *(const struct process *const *)right;
    return !a->unit != !b->unit ? COMPARE(!a->unit, !b->unit) : COMPARE(b->wall_ns, a->wall_ns);
}

static const char *kind_of_process(const struct process *process) {
    if (!process->unit)
        return "tool";
    if (process->unit->status != STATUS_OK)
        return "failed";
    return process->unit->kind == UNIT_RUN ? "tool" : unit_kind_name(process->unit->kind);
}

/* Each lane is as many rows tall as it is deep. Returns each one's first row, which the caller
 * frees. */
static size_t *first_rows(const struct build *build, const struct lane_place *places,
                          uint32_t lane_count) {
    size_t *rows = xcalloc(lane_count + 1, sizeof *rows);
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct lane_place *place = &places[(*item)->index];
        size_t height = place->depth + 1 + ((*item)->unit && (*item)->unit->insides.count);
        if (place->depth < DEEPEST_IN_LANE && height > rows[place->lane + 1])
            rows[place->lane + 1] = height;
    }
    for (uint32_t lane = 0; lane < lane_count; lane++)
        rows[lane + 1] += rows[lane];
    return rows;
}

json_t *charts_timeline(const struct charts *charts, const struct report *report) {
    const struct build *build = &report->build;
    uint32_t lane_count;
    AUTO_FREE struct lane_place *places = lanes_assign(build, &lane_count);
    AUTO_FREE size_t *rows = first_rows(build, places, lane_count);
    AUTO_FREE bool *is_critical = xcalloc(build->processes.count + 1, sizeof *is_critical);
    VECTOR_FOR_EACH (step, &report->schedule.path)
        is_critical[((const struct process *)step->row.subject)->index] = true;
    VECTOR(const struct process *) chosen = {0};
    VECTOR_FOR_EACH (process, &build->processes) {
        if (places[(*process)->index].depth < DEEPEST_IN_LANE)
            VECTOR_PUSH(&chosen, *process);
    }
    VECTOR_SORT(&chosen, longest_first);

    json_t *bars = must(json_array());
    for (size_t i = 0; i < chosen.count && i < MOST_PROCESS_BARS; i++) {
        const struct process *process = chosen.items[i];
        const struct lane_place *place = &places[process->index];
        AUTO_FREE char *command = arguments_as_command(&process->arguments, LONGEST_COMMAND);
        bool marked = is_critical[process->index] && (process->unit || !process->first_child);
        AUTO_FREE char *kind = concat(kind_of_process(process), marked ? " critical" : "", NULL);
        add_bar(bars, rows[place->lane] + place->depth, process->start_ns, process->wall_ns, kind,
                process->unit ? process->unit->title : tool_name(process), command);
    }
    VECTOR_FOR_EACH (phase, &charts->phases) {
        const struct lane_place *place = &places[phase->process->index];
        if (place->depth < DEEPEST_IN_LANE)
            add_bar(bars, rows[place->lane] + place->depth + 1,
                    phase->process->start_ns + phase->offset_ns, phase->duration_ns,
                    phase->is_backend ? "backend" : "frontend",
                    phase->is_backend ? "back end" : "front end", "");
    }
    free(chosen.items);
    return bars;
}

struct placed {
    const struct path_node *node;
    size_t row;
    uint64_t start_ns;
    uint64_t length_ns;
};

static int widest_first(const void *left, const void *right) {
    return COMPARE((*(const struct path_node *const *)right)->total_ns,
                   (*(const struct path_node *const *)left)->total_ns);
}

/* `kinds` has the kind of bar for each category. */
static json_t *flame_of(const struct path_tree *tree, const char *const kinds[CATEGORY_COUNT]) {
    uint64_t total_ns = 0;
    for (const struct path_node *root = tree->top.first_child; root; root = root->next_sibling)
        total_ns += root->total_ns;
    json_t *bars = must(json_array());
    VECTOR(struct placed) pending = {0};
    VECTOR(const struct path_node *) children = {0};
    VECTOR_PUSH(&pending, (struct placed){&tree->top, 0, 0, total_ns});
    while (pending.count) {
        struct placed parent = pending.items[--pending.count];
        children.count = 0;
        for (const struct path_node *child = parent.node->first_child; child;
             child = child->next_sibling)
            VECTOR_PUSH(&children, child);
        VECTOR_SORT(&children, widest_first);
        uint64_t used_ns = 0;
        VECTOR_FOR_EACH (item, &children) {
            const struct path_node *node = *item;
            uint64_t room_ns = parent.length_ns - used_ns;
            struct placed child = {node, parent.row + 1, parent.start_ns + used_ns,
                                   node->total_ns < room_ns ? node->total_ns : room_ns};
            if (child.length_ns <= total_ns / THINNEST_FLAME_DIVISOR)
                break;
            add_bar(bars, parent.row, child.start_ns, child.length_ns, kinds[node->category],
                    node->name, "");
            VECTOR_PUSH(&pending, child);
            used_ns += child.length_ns;
        }
    }
    free(pending.items);
    free(children.items);
    return bars;
}

json_t *charts_scopes(struct charts *charts, const struct report *report) {
    static const char *const kinds[CATEGORY_COUNT] = {
        [CATEGORY_COMPILER] = "tool",     [CATEGORY_FRONTEND] = "frontend",
        [CATEGORY_TEMPLATE] = "template", [CATEGORY_BACKEND] = "backend",
        [CATEGORY_PASS] = "backend",      [CATEGORY_ANALYSIS] = "analysis",
        [CATEGORY_USER] = "own",          [CATEGORY_WAIT] = "frontend",
        [CATEGORY_LINK] = "link",         [CATEGORY_NATIVE] = "native",
        [CATEGORY_BLOCKED] = "tool"};
    stacks_add_processes(&charts->scopes, &report->build);
    return flame_of(&charts->scopes.tree, kinds);
}

json_t *charts_costs(const struct report *report, enum cost_kind kind) {
    static const char *const kinds[CATEGORY_COUNT] = {
        [CATEGORY_TEMPLATE] = "library", [CATEGORY_USER] = "own"};
    struct path_tree tree = {0};
    struct map places = MAP_OF(struct path_node *);
    VECTOR_FOR_EACH (item, &report->analysis.tree.values) {
        const struct cost_node *node = *item;
        if (node->what->kind != kind)
            continue;
        struct path_node **parent = map_find_bytes(&places, &node->parent, sizeof(void *));
        struct path_node *place =
            must(path_tree_child(&tree, parent ? *parent : NULL, node->what->spelling,
                                 node->what->is_library ? CATEGORY_TEMPLATE : CATEGORY_USER));
        place->total_ns += node->total_ns;
        *(struct path_node **)map_get_bytes(&places, &node, sizeof(void *)) = place;
    }
    json_t *bars = flame_of(&tree, kinds);
    map_free(&places);
    path_tree_free(&tree);
    return bars;
}
