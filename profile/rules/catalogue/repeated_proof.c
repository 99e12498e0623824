/* A trait whose bounds rustc proves at length for many items. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 10
/* If one item pays this much, the finding is about that. */
#define ONE_PAYER_PERCENT 60

static bool is_part(const struct shared_cost *cost, const struct shared_cost *leader) {
    return cost == leader;
}

static void find(struct survey *survey, const struct rule *rule) {
    const struct shared_view *view = &survey->analysis->names.shared[SHARED_PROVED];
    VECTOR_FOR_EACH (item, &view->costs.values) {
        const struct shared_cost *trait = *item;
        uint64_t ns = trait->row.total_ns;
        if (!stands_out(ns, survey->units_ns, LEAST_PERCENT))
            continue;
        size_t payers;
        struct payment largest = shared_view_main_payer(view, trait, &payers);
        if (!payers || reaches(largest.ns, ns, ONE_PAYER_PERCENT))
            continue;
        struct draft draft = draft_open_shared(survey, rule, SHARED_PROVED, trait, ns, is_part);
        /* The borrow checker goes on to work through all that a proof leaves. */
        uint64_t items_ns = 0;
        for (size_t i = 0; i < draft.finding->payer_count; i++)
            items_ns += draft.finding->payers[i]->row.total_ns;
        draft_state(&draft,
                    "Bounds of the trait %s are proved again for %s items %s, which takes %s.",
                    draft.quoted, quantity_count(payers).text, draft.where, draft.cost);
        if (items_ns > ns) {
            draft.finding->row.total_ns = items_ns;
            draft_state(&draft, "Checking those items costs %s in all.",
                        draft_cost(&draft, items_ns));
        }
        if (!draft.finding->file)
            draft_point_at_part(&draft, largest.payer, largest.payer->row.total_ns);
        draft_advise(&draft, "%s", describe_cure_for_proofs(trait));
    }
}

const struct rule repeated_proof_rule = {"repeated-proof", "item", .find = find};
