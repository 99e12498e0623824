/* Functions of the user's that an attribute copies into each of their callers. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 10

static bool is_part(const struct shared_cost *cost, const struct shared_cost *leader) {
    (void)leader;
    return !cost->is_library && cost->saving_ns;
}

static void find(struct survey *survey, const struct rule *rule) {
    const struct shared_cost *leader = NULL;
    uint64_t ns = 0;
    uint64_t saving_ns = 0;
    size_t count = 0;
    VECTOR_FOR_EACH (item, &survey->analysis->names.shared[SHARED_INLINED].costs.values) {
        const struct shared_cost *cost = *item;
        if (!is_part(cost, NULL))
            continue;
        count++;
        ns += cost->row.self_ns;
        saving_ns += (uint64_t)((double)cost->saving_ns * (double)cost->row.self_ns /
                                (double)cost->row.total_ns);
        leader = leader && leader->saving_ns >= cost->saving_ns ? leader : cost;
    }
    if (!leader)
        return;
    ns = ns > leader->row.total_ns ? ns : leader->row.total_ns;
    saving_ns = saving_ns > leader->saving_ns ? saving_ns : leader->saving_ns;
    if (!stands_out(saving_ns, survey->units_ns, LEAST_PERCENT))
        return;
    struct draft draft = draft_open_shared(survey, rule, SHARED_INLINED, leader, ns, is_part);
    const struct compiler *compiler = unit_compiler(draft.unit);
    bool is_alone = draft_has(&draft, leader->row.total_ns, 90);
    draft_state(&draft, "%s is marked %s, so its %s IR instructions are copied %s times %s.",
                draft.quoted, compiler->forced_inlining, quantity_count(leader->size).text,
                quantity_count(leader->row.count).text, draft.where);
    if (is_alone) {
        draft_state(&draft, "Compiling the copies costs about %s.", draft.cost);
        draft_promise(&draft, leader->saving_ns, "%s, and check the speed of its callers.",
                      compiler->advice_on_forced_inlining);
        return;
    }
    draft_state(&draft,
                "With those of %s more such function%s, compiling the copies costs about %s.",
                quantity_count(count - 1).text, plural(count - 1), draft.cost);
    draft_promise(&draft, saving_ns, "%s, and check the speed of its callers; %s ranks the others.",
                  compiler->advice_on_forced_inlining,
                  draft_command(&draft, "report", "--section inlined"));
}

const struct rule forced_inlining_rule = {"forced-inlining", "function", .find = find};
