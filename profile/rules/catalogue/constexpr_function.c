/* A function that the compiler runs for many constants. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 5
/* If one declaration pays this much, the finding is about that. */
#define ONE_PAYER_PERCENT 75

static bool is_part(const struct shared_cost *cost, const struct shared_cost *leader) {
    return cost == leader;
}

static void find(struct survey *survey, const struct rule *rule) {
    const struct shared_view *view = &survey->analysis->names.shared[SHARED_EVALUATED];
    VECTOR_FOR_EACH (item, &view->costs.values) {
        const struct shared_cost *cost = *item;
        uint64_t ns = cost->row.total_ns;
        if (!stands_out(ns, survey->units_ns, LEAST_PERCENT))
            continue;
        size_t payers;
        struct payment largest = shared_view_main_payer(view, cost, &payers);
        if (reaches(largest.ns, ns, ONE_PAYER_PERCENT) || (cost->is_library && !payers))
            continue;
        struct draft draft = draft_open_shared(survey, rule, SHARED_EVALUATED, cost, ns, is_part);
        if (!draft.finding->file)
            draft_point_at_part(&draft, largest.payer, largest.ns);
        draft_state(&draft, "Evaluating %s at compile time costs %s, for %s constants %s.",
                    draft.quoted, draft.cost, quantity_count(cost->row.count).text, draft.where);
        draft_promise(&draft, ns,
                      "Compute them at run time, on first use, without `constexpr`; or have a "
                      "generator write them out.");
    }
}

const struct rule constexpr_function_rule = {"constexpr-function", "constant", .find = find};
