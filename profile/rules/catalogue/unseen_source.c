/* A compile of which only the time is known. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    if (draft->unit->insides.count)
        return false;
    draft->finding->file = draft->unit->name;
    draft_state(draft, "Compiling %s costs %s%s.", draft->quoted, draft->cost,
                draft->finding->is_rest ? " apart from its waiting" : "");
    return draft_advise(draft, "%s was seen from outside only: `ccprof doctor` says why.",
                        quote(draft->arena, draft->unit->tool));
}

const struct rule unseen_source_rule = {"unseen-source", .subjects = ABOUT(COST_UNIT),
                                        .names_no_cause = true, .explain = explain};
