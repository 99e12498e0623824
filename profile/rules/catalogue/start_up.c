/* A source so small that starting the compiler is most of its cost. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    const struct build_unit *unit = draft->unit;
    uint64_t ns = time_less(unit->busy_ns - unit->scoped_ns, unit->assembler_ns);
    if (draft->finding->is_rest || !draft_has(draft, ns, 50))
        return false;
    draft->finding->file = unit->name;
    draft_state(draft,
                "%s costs %s apart from its headers, and %s of that goes to starting and ending "
                "the compiler.",
                draft->quoted, draft->cost, draft_share(draft, ns));
    return draft_advise(
        draft, "Every source pays that. If there are many small ones, compile several as one%s.",
        draft_tune_tries_it(draft));
}

const struct rule start_up_rule = {"start-up", .subjects = ABOUT(COST_UNIT), .names_no_cause = true,
                                   .explain = explain};
