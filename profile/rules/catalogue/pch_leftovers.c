/* What a precompiled header leaves for each unit to do. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    uint64_t ns = draft->parts->self_ns[COST_TEMPLATE_SET];
    draft_state(draft, "What the precompiled header %s leaves to be instantiated costs %s %s.%s",
                draft->quoted, draft->cost, draft->where, draft_largest_part(draft));
    draft_point_at_part(draft, draft->parts->largest[COST_PLACE].name,
                        draft->parts->largest[COST_PLACE].ns);
    const char *with_flag = unit_compiler(draft->unit)->with_instantiations;
    if (with_flag[0] && draft_has(draft, ns, 50))
        return draft_promise(draft, draft_repeated(draft, ns),
                             "Precompile it%s, so that this is done once.",
                             with_flag + strlen(","));
    return draft_promise(draft, draft_repeated(draft, draft->finding->row.total_ns),
                         "Move its definitions to a source file; %s lists them.", draft->why);
}

const struct rule pch_leftovers_rule = {"pch-leftovers", .subjects = ABOUT(COST_PRECOMPILED),
                                        .explain = explain};
