#include "profile/analyse/findings.h"

#include "profile/analyse/finding_words.h"
#include "profile/analyse/system_headers.h"
#include "profile/tools/tools.h"
#include "profile/util/paths.h"

#define MOST_FINDINGS 6
#define MOST_OF_A_KIND 3
#define SMALL_FUNCTION 50 /* IR instructions. */
#define MOST_SHARED_PERCENT 10
#define LEAST_REST_PERCENT 20 /* Of its unit. */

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
    [COST_UNIT] = {"unit", 10, 25},        [COST_PLACE] = {"place", 2, 60},
    [COST_MACRO] = {"macro", 3, 60},       [COST_PRECOMPILED] = {"header", 2, 101},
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

static uint64_t self_time(const struct name *name) {
    uint64_t ns = 0;
    for (const struct cost_node *node = name->first_node; node; node = node->next)
        ns += node->self_ns;
    return ns;
}

/* What a finding on the name would state, or 0 if it can be none. */
static uint64_t time_at_stake(const struct names *names, const struct name *name,
                              const struct name *largest) {
    const struct row *row = &name->row;
    if (!name->first_node || !row->count ||
        (name->is_library && blamed_time(name) < row->total_ns / 2))
        return 0;
    /* A unit's first function pays for loading the optimiser, and is often its `main`. */
    if (name->kind == COST_FUNCTION_SET && row->total_ns / row->count < SHORTEST_FINDING_NS &&
        (strcmp(row->name, "main") == 0 ||
         (name->ir_instructions && name->ir_instructions < SMALL_FUNCTION)))
        return 0;
    if (name->kind == COST_CRATE)
        return names->of[COST_CRATE].values.count > 1 || name == largest->set ? row->total_ns : 0;
    if (name->kind == COST_PHASE)
        return strcmp(row->name, SCOPE_PROC_MACRO) == 0 ? self_time(name) : 0;
    /* A single use of a macro of C's is its place's. */
    if (name->kind == COST_MACRO && !build_unit_is_crate(row->subject))
        return row->count > 2 * row->units ? row->total_ns : 0;
    if (name->kind == COST_UNIT)
        return name->first_node->total_ns;
    return row->total_ns;
}

/* The nodes of a name, and all below them: start with NULL in both. */
static struct cost_node *next_node(const struct name *name, struct cost_node **root,
                                   struct cost_node *node) {
    node = node ? cost_tree_next(*root, node) : NULL;
    while (!node && (*root = *root ? (*root)->next : name->first_node))
        node = (*root)->repeats ? NULL : *root;
    return node;
}

#define FOR_EACH_NODE(node, root, name) \
    for (struct cost_node *root = NULL, *node = NULL; (node = next_node(name, &root, node));)

static void offer(struct share *largest, struct name *name, uint64_t ns) {
    name->scratch_ns += ns;
    if (name->scratch_ns > largest->ns)
        *largest = (struct share){name, name->scratch_ns};
}

static struct composition find_composition(const struct name *name) {
    struct composition parts = {0};
    const struct remedy *remedies = language_of(name->row.subject)->remedies;
    FOR_EACH_NODE(node, root, name) {
        if (node->is_claimed)
            continue;
        parts.self_ns[node->what->kind] +=
            time_less(node->self_ns, node->thin_functions_ns + node->thin_templates_ns);
        parts.self_ns[COST_FUNCTION_SET] += node->thin_functions_ns;
        parts.self_ns[COST_TEMPLATE_SET] += node->thin_templates_ns;
        if (node->blamed != name && node->blamed != root->blamed)
            offer(&parts.blamed, node->blamed, node->self_ns);
    }
    FOR_EACH_NODE(node, root, name)
    node->blamed->scratch_ns = 0;
    FOR_EACH_NODE(node, root, name) {
        bool is_step = cost_is_step(node->what->kind);
        /* A unit has all its steps' time, and a function only that of their listed runs. */
        if (node->what == name || node->repeats || node->is_claimed ||
            (node->what->kind == COST_PASS && name->kind == COST_UNIT && node->parent != root))
            continue;
        offer(&parts.largest[node->what->kind], node->what, node->total_ns);
        for (size_t i = 0; is_step && remedies[i].steps; i++)
            parts.remedies_ns[i] +=
                matches_any(node->what->row.name, remedies[i].steps) ? node->total_ns : 0;
    }
    FOR_EACH_NODE(node, root, name)
    node->what->scratch_ns = 0;
    return parts;
}

struct finding *findings_add(table *rows, struct build *build, struct finding finding) {
    struct finding *copy = arena_allocate(&build->arena, sizeof *copy);
    *copy = finding;
    VECTOR_PUSH(rows, &copy->row);
    return copy;
}

static void consider(table *rows, struct build *build, const struct analysis *analysis,
                     struct finding finding) {
    const struct name *name = finding.name;
    struct composition parts = find_composition(name->set);
    /* A declaration is an answer too where the blame within it is split. */
    struct share place = parts.largest[COST_PLACE];
    bool has_place =
        name->kind == COST_HEADER && place.ns > parts.blamed.ns && !place.name->is_library;
    bool yields = reaches(has_place ? place.ns : parts.blamed.ns, finding.row.total_ns,
                          rules[name->kind].yields_at_percent);
    finding.kind = is_unfinished(name) ? "unfinished" : rules[name->kind].kind;
    finding.is_rest = yields && name->kind == COST_UNIT && !is_unfinished(name);
    if (!yields || name->kind == COST_UNIT)
        finding_words_on_name(build, findings_add(rows, build, finding), analysis, &parts);
}

/* The largest unit is always looked at, so that no slow build is without a finding. */
static void add_names(table *rows, struct build *build, const struct analysis *analysis) {
    const struct names *names = &analysis->names;
    uint64_t whole_ns = build_unit_time(build);
    const struct name *largest = NULL;
    VECTOR_FOR_EACH (item, &names->of[COST_UNIT].values) {
        const struct name *unit = *item;
        largest = unit->row.total_ns > (largest ? largest->row.total_ns : 0) ? unit : largest;
    }
    for (size_t kind = 0; largest && kind < COST_KIND_COUNT; kind++) {
        for (size_t i = 0; rules[kind].kind && i < names->of[kind].values.count; i++) {
            const struct name *name = names->of[kind].values.items[i];
            unsigned least_percent = name == largest->set ? 0 : rules[kind].least_percent;
            uint64_t ns = name->row.total_ns;
            if (!is_unfinished(name))
                ns = reaches(ns, whole_ns, least_percent) ? time_at_stake(names, name, largest) : 0;
            if (is_unfinished(name) ||
                (ns >= SHORTEST_FINDING_NS && reaches(ns, whole_ns, least_percent)))
                consider(rows, build, analysis,
                         (struct finding){
                             {name->row.name, .total_ns = ns}, .whole_ns = whole_ns, .name = name});
        }
    }
}

static void add_tools(table *rows, struct build *build, const struct analysis *analysis,
                      const struct schedule *schedule) {
    VECTOR_FOR_EACH (item, &schedule->tools.values) {
        const struct tool_row *tool = *item;
        struct finding finding = {tool->row, "tool", .whole_ns = schedule->all_tools_ns};
        finding.row.total_ns = tool->outside_units_ns;
        bool has_stalled = schedule->stall.ns > tool->outside_units_ns / 2 &&
                           strcmp(tool_name(schedule->stall.process), tool->row.name) == 0;
        if (!has_stalled && finding.row.total_ns >= SHORTEST_FINDING_NS &&
            reaches(finding.row.total_ns, finding.whole_ns, 10))
            finding_words_on_tool(build, findings_add(rows, build, finding), analysis, tool);
    }
}

/* Idle cores are no cost, and depend on `-j`, and the edits to come are another build's, so they
 * come last. */
static int tier_of(const struct finding *finding) {
    return (strcmp(finding->kind, "unfinished") == 0) - MATCHES(finding->kind, "schedule", "edit");
}

static int highest_rank_first(const void *left, const void *right) {
    const struct finding *a = *(struct finding *const *)left;
    const struct finding *b = *(struct finding *const *)right;
    int order = COMPARE(tier_of(b), tier_of(a));
    order = order ? order : COMPARE(b->saving_ns, a->saving_ns);
    order = order ? order : COMPARE(b->row.total_ns, a->row.total_ns);
    return order ? order : strcmp(a->row.name, b->row.name);
}

static bool claim_system_headers(const struct analysis *analysis, struct finding *finding,
                                 uint64_t *room_ns) {
    finding->shared_ns = system_headers_claim(analysis, false);
    if (finding->row.total_ns > *room_ns ||
        reaches(finding->shared_ns, finding->row.total_ns, MOST_SHARED_PERCENT))
        return false;
    system_headers_claim(analysis, true);
    *room_ns -= finding->row.total_ns;
    return true;
}

/* `room_ns` is what the findings so far have left of the build. */
static bool claim(struct build *build, const struct analysis *analysis, struct finding *finding,
                  uint64_t *room_ns) {
    const struct name *name = finding->name;
    if (finding->cuts_across && finding->row.total_ns > *room_ns)
        return false;
    *room_ns -= finding->cuts_across ? finding->row.total_ns : 0;
    if (!name)
        return !finding->is_system_headers || claim_system_headers(analysis, finding, room_ns);
    FOR_EACH_NODE(node, root, name->set)
    finding->shared_ns += node->is_claimed ? node->self_ns : 0;
    uint64_t *ns = &finding->row.total_ns;
    if (name->kind == COST_UNIT && !is_unfinished(name) &&
        (finding->is_rest || reaches(finding->shared_ns, *ns, MOST_SHARED_PERCENT))) {
        finding->is_rest = finding->shared_ns > 0;
        *ns = time_less(*ns, finding->shared_ns);
        finding->shared_ns = 0;
        if (*ns < SHORTEST_FINDING_NS ||
            (finding->is_rest && !reaches(*ns, name->row.total_ns, LEAST_REST_PERCENT)) ||
            !reaches(*ns, finding->whole_ns, rules[COST_UNIT].least_percent))
            return false;
        struct composition parts = find_composition(name);
        finding_words_on_name(build, finding, analysis, &parts);
    }
    if (!is_unfinished(name) &&
        (*ns > *room_ns || reaches(finding->shared_ns, *ns, MOST_SHARED_PERCENT)))
        return false;
    FOR_EACH_NODE(node, root, name->set)
    node->is_claimed = true;
    *room_ns = time_less(*room_ns, *ns);
    return true;
}

void findings_make(table *rows, struct build *build, const struct analysis *analysis,
                   const struct schedule *schedule) {
    table all = {0};
    add_names(&all, build, analysis);
    add_tools(&all, build, analysis, schedule);
    finding_words_on_stall(&all, build, schedule);
    finding_words_on_schedule(&all, build, analysis, schedule);
    finding_words_on_rebuilds(&all, build, analysis, &schedule->reasons);
    finding_words_on_cargo(&all, build, analysis);
    struct finding headers;
    if (system_headers_find(build, analysis, &headers))
        findings_add(&all, build, headers);
    VECTOR_SORT(&all, highest_rank_first);
    uint64_t room_ns = build_unit_time(build);
    /* A unit that has something to name inside it waits for its turn. */
    for (int round = 0; round < 2; round++) {
        VECTOR_FOR_EACH (row, &all) {
            struct finding *finding = (struct finding *)*row;
            if (!finding || finding->is_rest != round)
                continue;
            size_t alike = 0;
            VECTOR_FOR_EACH (kept, rows)
                alike += strcmp(((struct finding *)*kept)->kind, finding->kind) == 0;
            *row = NULL;
            bool is_slight = finding->name && !is_unfinished(finding->name) &&
                             !reaches(finding->row.total_ns, finding->whole_ns,
                                      rules[finding->name->kind].least_percent);
            if (alike < MOST_OF_A_KIND &&
                !(is_slight && rows->count && finding->name->kind != COST_FUNCTION_SET) &&
                (rows->count < MOST_FINDINGS || round || tier_of(finding) < 0) &&
                claim(build, analysis, finding, &room_ns))
                VECTOR_PUSH(rows, &finding->row);
        }
    }
    free(all.items);
    VECTOR_SORT(rows, highest_rank_first);
    VECTOR_FOR_EACH (row, rows)
        finding_words_finish(build, (struct finding *)*row);
}
