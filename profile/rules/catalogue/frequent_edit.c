/* The file whose edits cost most, going by git's history. */
#include "profile/rules/descriptions.h"

#define FEWEST_COMMITS 3
#define FEWEST_UNITS 3

static void find(struct survey *survey, const struct rule *rule) {
    const struct rebuild_costs *costs = &survey->analysis->rebuild_costs;
    const struct rebuild_cost *worst = NULL;
    VECTOR_FOR_EACH (item, &costs->files.values) {
        const struct rebuild_cost *cost = *item;
        if (cost->commits >= FEWEST_COMMITS && !cost->is_upper_bound &&
            cost->readers.count >= FEWEST_UNITS &&
            (!worst || rebuild_cost_weight(costs, cost) > rebuild_cost_weight(costs, worst)))
            worst = cost;
    }
    if (!worst || !reaches(worst->row.total_ns, survey->units_ns, LEAST_REBUILD_PERCENT))
        return;
    struct draft draft = draft_open(survey, rule, worst->row.name, worst->row.total_ns,
                                    rebuild_cost_weight(costs, worst));
    draft_state(&draft,
                "An edit to %s rebuilds %s, and %s of the latest commits made one: no file's edits "
                "cost more.",
                quote(draft.arena, worst->row.name), describe_units(&draft, worst->row.units),
                quantity_count(worst->commits).text);
    describe_spread(&draft, worst);
}

const struct rule frequent_edit_rule = {"frequent-edit", "edit", .rank = RANK_LAST, .find = find};
