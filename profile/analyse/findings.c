#include "profile/analyse/findings.h"

#include "profile/analyse/finding_words.h"

#define MOST_FINDINGS 6
#define MOST_OF_A_KIND 3
/* In a tiny build, less than this is only the compiler warming up. */
#define SHORTEST_FINDING_NS 20000000
#define SMALL_FUNCTION 50 /* IR instructions. */
#define MOST_SHARED_PERCENT 10

/* A name of the kind is a finding if it has `least_percent` of the build, unless another inside it
 * is blamed for `yields_at_percent` of it. */
static const struct rule {
    const char *kind;
    unsigned least_percent;
    unsigned yields_at_percent;
} rules[COST_KIND_COUNT] = {
    [COST_HEADER] = {"header", 2, 60},     [COST_TEMPLATE_SET] = {"template", 2, 60},
    [COST_CONSTANT] = {"constant", 2, 60}, [COST_FUNCTION_SET] = {"function", 2, 100},
    [COST_ITEM] = {"item", 2, 100},        [COST_PHASE] = {"macro", 5, 100},
    [COST_WAITING] = {"waiting", 5, 100},  [COST_CRATE] = {"crate", 10, 33},
    [COST_UNIT] = {"unit", 10, 25},
};

static bool is_unfinished(const struct name *name) {
    const struct build_unit *unit = name->row.subject;
    return name->kind == COST_UNIT && (unit->open_scopes.count || unit->status == STATUS_KILLED);
}

static uint64_t blamed_time(const struct name *name) {
    uint64_t ns = 0;
    for (const struct cost_node *node = name->first_node; node; node = node->next)
        ns += node->blamed == name && !node->repeats ? node->total_ns : 0;
    return ns;
}

/* What a finding on the name would state, or 0 if it can be none. */
static uint64_t time_at_stake(const struct names *names, const struct name *name) {
    const struct row *row = &name->row;
    const struct build_unit *unit = row->subject;
    if (!name->first_node || !row->count ||
        (name->is_library && blamed_time(name) < row->total_ns / 2))
        return 0;
    /* A unit's first function pays for loading the optimiser, and is often its `main`. */
    if (name->kind == COST_FUNCTION_SET && row->total_ns / row->count < SHORTEST_FINDING_NS &&
        (strcmp(row->name, "main") == 0 ||
         (name->ir_instructions && name->ir_instructions < SMALL_FUNCTION)))
        return 0;
    if (name->kind == COST_CRATE)
        return names->of[COST_CRATE].values.count > 1 ? row->total_ns : 0;
    if (name->kind != COST_UNIT || unit->kind != UNIT_COMPILE)
        return row->total_ns;
    if (unit->insides.count)
        return unit->function_count >= 100 ? unit->backend_ns : 0;
    return names->build->units.count > 2 && unit->status == STATUS_OK ? row->total_ns : 0;
}

/* Finds what is inside the finding, and claims it or not. */
static void survey(struct finding *finding, bool claims) {
    const struct name *name = finding->name->set;
    finding->shared_ns = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (struct cost_node *root = name->first_node; root; root = root->next) {
            for (struct cost_node *node = root->repeats ? NULL : root; node;
                 node = cost_tree_next(root, node)) {
                uint64_t *ns = &node->blamed->scratch_ns;
                *ns = pass ? 0 : *ns + node->self_ns;
                if (*ns > finding->largest_ns && node->blamed != name &&
                    node->blamed != root->blamed) {
                    finding->largest = node->blamed;
                    finding->largest_ns = *ns;
                }
                finding->shared_ns += !pass && node->is_claimed ? node->self_ns : 0;
                node->is_claimed |= claims && pass;
            }
        }
    }
}

static struct finding *add_finding(table *rows, struct build *build, struct finding finding) {
    struct finding *copy = arena_allocate(&build->arena, sizeof *copy);
    *copy = finding;
    VECTOR_PUSH(rows, &copy->row);
    return copy;
}

static void add_names(table *rows, struct build *build, const struct names *names) {
    uint64_t whole_ns = build_unit_time(build);
    for (size_t kind = 0; kind < COST_KIND_COUNT; kind++) {
        for (size_t i = 0; rules[kind].kind && i < names->of[kind].values.count; i++) {
            const struct name *name = names->of[kind].values.items[i];
            bool is_large = name->row.total_ns >= SHORTEST_FINDING_NS &&
                            reaches(name->row.total_ns, whole_ns, rules[kind].least_percent);
            uint64_t ns = is_unfinished(name) ? name->row.total_ns
                          : is_large          ? time_at_stake(names, name)
                                              : 0;
            if (is_unfinished(name) || reaches(ns, whole_ns, rules[kind].least_percent))
                add_finding(rows, build,
                            (struct finding){{name->row.name, .total_ns = ns},
                                             is_unfinished(name) ? "unfinished" : rules[kind].kind,
                                             .whole_ns = whole_ns,
                                             .name = name});
        }
    }
}

static void add_processes(table *rows, struct build *build, const struct schedule *schedule) {
    /* This is the most wall time that a better schedule could save. */
    uint64_t idle_ns = build->cores ? schedule->idle_core_ns / build->cores : 0;
    if (schedule->path.count && build->units.count >= 3 && reaches(idle_ns, build->wall_ns, 20))
        finding_words_on_schedule(
            build,
            add_finding(
                rows, build,
                (struct finding){{.total_ns = idle_ns}, "schedule", .whole_ns = build->wall_ns}),
            schedule);
    VECTOR_FOR_EACH (item, &schedule->tools.values) {
        const struct tool_row *tool = *item;
        struct finding finding = {tool->row, "tool", .whole_ns = build->cpu_ns};
        finding.row.total_ns = tool->outside_units_cpu_ns;
        if (finding.row.total_ns >= SHORTEST_FINDING_NS &&
            reaches(finding.row.total_ns, build->cpu_ns, 10))
            finding_words_on_tool(build, add_finding(rows, build, finding));
    }
}

/* Idle cores are no cost, and depend on `-j`, so they come last. */
static double rank_of(const struct finding *finding) {
    double share =
        (double)finding->row.total_ns / (double)(finding->whole_ns ? finding->whole_ns : 1);
    return share + (strcmp(finding->kind, "unfinished") == 0 ? 2
                    : strcmp(finding->kind, "schedule") == 0 ? -2
                                                             : 0);
}

static int highest_rank_first(const void *left, const void *right) {
    const struct finding *a = *(struct finding *const *)left;
    const struct finding *b = *(struct finding *const *)right;
    int order = COMPARE(rank_of(b), rank_of(a));
    return order ? order : strcmp(a->row.name, b->row.name);
}

/* `room_ns` is what the findings so far have left of the build. */
static bool accept_name(struct build *build, const struct names *names, struct finding *finding,
                        uint64_t *room_ns) {
    uint64_t ns = finding->row.total_ns;
    survey(finding, false);
    if (!is_unfinished(finding->name) &&
        (ns > *room_ns || reaches(finding->shared_ns, ns, MOST_SHARED_PERCENT) ||
         reaches(finding->largest_ns, ns, rules[finding->name->kind].yields_at_percent)))
        return false;
    survey(finding, true);
    finding_words_on_name(build, finding, names);
    *room_ns = time_less(*room_ns, finding->row.total_ns);
    return true;
}

void findings_make(table *rows, struct build *build, const struct names *names,
                   const struct schedule *schedule) {
    add_names(rows, build, names);
    add_processes(rows, build, schedule);
    VECTOR_SORT(rows, highest_rank_first);
    uint64_t room_ns = build_unit_time(build);
    size_t kept = 0;
    VECTOR_FOR_EACH (row, rows) {
        struct finding *finding = (struct finding *)*row;
        size_t alike = 0;
        for (size_t i = 0; i < kept; i++)
            alike += ((struct finding *)rows->items[i])->kind == finding->kind;
        if (alike < MOST_OF_A_KIND && (kept < MOST_FINDINGS || rank_of(finding) < 0) &&
            (!finding->name || accept_name(build, names, finding, &room_ns)))
            rows->items[kept++] = *row;
    }
    rows->count = kept;
    VECTOR_SORT(rows, highest_rank_first);
}
