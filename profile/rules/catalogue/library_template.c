/* A library's template that several units each instantiate and compile. Each pays a little, and
 * only together do they stand out. */
#include "profile/rules/descriptions.h"

#define FEWEST_UNITS 3
#define LEAST_PERCENT 20
/* Of the instantiating, for one template to be the cause. Otherwise it is the library at large. */
#define LEAST_LEADER_PERCENT 60

static bool is_library_code(const struct name *name) {
    return name->is_library && (name->kind == COST_TEMPLATE_SET || name->kind == COST_FUNCTION_SET);
}

/* It is where one unit's own code enters library code that other units make too. */
static bool is_entry(const struct cost_node *node) {
    const struct name *name = node->what;
    return is_library_code(name) && node->parent && !is_library_code(node->parent->what) &&
           !node->repeats && name->row.units >= FEWEST_UNITS &&
           name->row.count >= 2 * (uint64_t)name->instances && node->blamed &&
           !node->blamed->is_library && node->blamed->row.units == 1 &&
           (node->blamed->kind == COST_PLACE || node->blamed->kind == COST_UNIT);
}

static void find(struct survey *survey, const struct rule *rule) {
    name_figures entered = {0};
    struct share leader = {0};
    uint64_t instantiating_ns = 0;
    uint64_t ns = 0;
    uint64_t saving_ns = 0;
    VECTOR_FOR_EACH (item, &survey->analysis->tree.nodes.values) {
        const struct cost_node *node = *item;
        if (!is_entry(node))
            continue;
        const struct row *row = &node->what->row;
        ns += node->total_ns;
        saving_ns += node->total_ns - node->total_ns / row->count *
                                          (node->what->instances ? node->what->instances : 1);
        if (node->what->kind != COST_TEMPLATE_SET)
            continue;
        instantiating_ns += node->total_ns;
        uint64_t sum_ns = *name_figure(&entered, node->what) += node->total_ns;
        leader = sum_ns > leader.ns ? (struct share){node->what, sum_ns} : leader;
    }
    free(entered.items);
    if (!stands_out(ns, survey->units_ns, LEAST_PERCENT) ||
        !reaches(leader.ns, instantiating_ns, LEAST_LEADER_PERCENT) ||
        !reaches(leader.ns, ns, LEAST_PERCENT))
        return;
    struct draft draft = draft_open(survey, rule, leader.name->row.name, ns, survey->units_ns);
    draft.name = leader.name;
    draft_point_at_main_user(&draft);
    draft_state(
        &draft,
        "%s units each make the same library code, which costs %s. Instantiating %s is %s of that.",
        quantity_count(leader.name->row.units).text, draft_cost(&draft, ns),
        quote(draft.arena, leader.name->spelling), draft_share(&draft, leader.ns));
    draft_promise(&draft, saving_ns,
                  "Use it in one source file only, behind plain functions that the others call.");
}

const struct rule library_template_rule = {"library-template", "repeated", .claims = is_entry,
                                           .find = find};
