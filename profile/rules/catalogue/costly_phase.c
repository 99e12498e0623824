/* A crate that is nearly all of the build, and in which no item stands out. Its cost is no news, so
 * the finding is about its costliest step. */
#include "profile/rules/descriptions.h"

#define WHOLE_BUILD_PERCENT 85

static struct share costliest_step(const struct names *names) {
    struct share largest = {0};
    for (enum cost_kind kind = COST_PHASE; kind <= COST_PASS; kind++) {
        VECTOR_FOR_EACH (item, &names->of[kind].values) {
            const struct name *step = *item;
            largest =
                step->row.self_ns > largest.ns ? (struct share){step, step->row.self_ns} : largest;
        }
    }
    return largest;
}

static bool explain(const struct draft *draft) {
    const struct composition *parts = draft->parts;
    struct share step = costliest_step(&draft->survey->analysis->names);
    bool is_pass = step.name && step.name->kind == COST_PASS;
    if (draft->name->is_library || !step.name ||
        !reaches(draft->finding->row.total_ns, draft->finding->whole_ns, WHOLE_BUILD_PERCENT))
        return false;
    draft_state(draft, "No one item or function of %s stands out. Its costliest %s is %s, with %s.",
                draft->quoted, is_pass ? "pass" : "phase", quote(draft->arena, step.name->spelling),
                draft_cost(draft, step.ns));
    if (parts->blamed.name)
        draft_state(draft, "Its largest part is %s, with %s.",
                    quote(draft->arena, parts->blamed.name->spelling),
                    draft_share(draft, parts->blamed.ns));
    draft->finding->row = (struct row){step.name->row.name, .total_ns = step.ns};
    draft->finding->name = NULL;
    return draft_advise(
        draft, "%s ranks what that works on.",
        draft_command(draft, "report", is_pass ? "--section function_sets" : "--section items"));
}

const struct rule costly_phase_rule = {"costly-phase",
                                       "crate",
                                       .subjects = ABOUT(COST_CRATE),
                                       .cuts_across = true,
                                       .names_no_cause = true,
                                       .is_last_resort = true,
                                       .explain = explain};
