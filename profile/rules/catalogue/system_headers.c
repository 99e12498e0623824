/* System headers that many units read, and of which none stands out. One by one they overlap, and
 * each seems to save little; one precompiled header saves them all. */
#include "profile/rules/descriptions.h"

#define FEWEST_UNITS 4
#define LEAST_PERCENT 10
#define MOST_NAMED 8

/* It is where the user's code enters a header that is worth precompiling. */
static bool is_entry(const struct cost_node *node) {
    const struct name *name = node->what;
    return name->kind == COST_HEADER && name->is_library && node->blamed == name &&
           !node->repeats && name->row.units >= FEWEST_UNITS;
}

/* Precompiling does nothing for a slow disk. */
static uint64_t time_without_waiting(const struct cost_node *root) {
    uint64_t ns = 0;
    for (const struct cost_node *node = root; node; node = cost_tree_next(root, node))
        ns += node->what->kind == COST_WAITING ? 0 : node->self_ns;
    return ns;
}

static void explain_all(const struct draft *draft, const table *largest, size_t count,
                        uint64_t saving_ns) {
    const char *list = "";
    for (size_t i = 0; i < largest->count && draft_has(draft, largest->items[i]->total_ns, 1); i++)
        list = say(draft->arena, "%s%s%s", list, i ? ", " : "",
                   quote(draft->arena, largest->items[i]->name));
    draft_state(draft,
                "The %s system headers that many units read cost %s together. The largest are %s.",
                quantity_count(count).text, draft_cost(draft, draft->finding->row.total_ns), list);
    if (unit_has_precompiled(draft->unit))
        draft_promise(draft, saving_ns, "Add them to the precompiled header.");
    else
        draft_promise(draft, saving_ns, "Precompile them in one header%s%s.",
                      describe_precompiling(draft->unit), draft_tune_tries_it(draft));
}

static void find(struct survey *survey, const struct rule *rule) {
    struct map headers = MAP_OF(struct row);
    const struct build_unit *any = NULL;
    uint64_t ns = 0;
    uint64_t saving_ns = 0;
    VECTOR_FOR_EACH (item, &survey->analysis->tree.nodes.values) {
        const struct cost_node *node = *item;
        if (!is_entry(node))
            continue;
        any = node->unit;
        uint64_t own_ns = time_without_waiting(node);
        ((struct row *)row_get(&headers, node->what->spelling))->total_ns += own_ns;
        ns += own_ns;
        saving_ns += fix_precompiled_saving(own_ns - own_ns / node->what->row.units);
    }
    table rows = {0};
    table_append(&rows, &headers);
    table_keep_top(&rows, rows.count);
    const char *all = "";
    VECTOR_FOR_EACH (row, &rows)
        all = say(survey->arena, "%s%s\n", all, (*row)->name);
    table_keep_top(&rows, MOST_NAMED);
    if (any && reaches(ns, survey->units_ns, LEAST_PERCENT) &&
        !reaches(rows.items[0]->total_ns, ns, 60)) {
        struct draft draft = draft_open(survey, rule, "system headers", ns, survey->units_ns);
        draft.unit = any;
        draft.finding->headers = all;
        explain_all(&draft, &rows, headers.values.count, saving_ns);
    }
    free(rows.items);
    map_free(&headers);
}

const struct rule system_headers_rule = {"system-headers", "headers", .claims = is_entry,
                                         .find = find};
