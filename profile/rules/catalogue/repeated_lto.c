/* Code that link-time optimisation compiles again for each program that links it. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 10

static bool is_part(const struct shared_cost *cost, const struct shared_cost *leader) {
    (void)leader;
    return cost->row.units > 1;
}

static void find(struct survey *survey, const struct rule *rule) {
    const struct shared_cost *leader = NULL;
    uint64_t ns = 0;
    uint64_t saving_ns = 0;
    size_t count = 0;
    VECTOR_FOR_EACH (item, &survey->analysis->names.shared[SHARED_RELINKED].costs.values) {
        const struct shared_cost *cost = *item;
        if (!is_part(cost, NULL))
            continue;
        count++;
        ns += cost->row.total_ns;
        saving_ns += cost->saving_ns;
        leader = leader && leader->row.total_ns >= cost->row.total_ns ? leader : cost;
    }
    if (!leader || !stands_out(saving_ns, survey->units_ns, LEAST_PERCENT))
        return;
    struct draft draft = draft_open_shared(survey, rule, SHARED_RELINKED, leader, ns, is_part);
    draft_state(
        &draft,
        "Link-time optimisation (LTO) compiles the same %s function%s again in %s links, which "
        "costs %s. The costliest is %s.",
        quantity_count(count).text, plural(count), quantity_count(leader->row.units).text,
        draft.cost, draft.quoted);
    draft_promise(&draft, saving_ns, "%s", unit_compiler(draft.unit)->advice_on_repeated_lto);
}

const struct rule repeated_lto_rule = {"repeated-lto", "repeated", .find = find};
