/* A macro of C's or C++'s that is used often. */
#include "profile/rules/descriptions.h"

#define REMEDY "Have it call a function for all that is the same in each use"

static bool explain(const struct draft *draft) {
    draft_state(draft, "What the macro %s expands to costs %s in %s uses %s%s.", draft->quoted,
                draft->cost, quantity_count(draft->name->row.count).text, draft->where,
                describe_tokens(draft, draft->name));
    draft_point_at_main_user(draft);
    return draft_advise(draft, REMEDY "; %s lists the uses.", draft->why);
}

const struct rule costly_macro_rule = {"costly-macro", .subjects = ABOUT(COST_MACRO),
                                       .remedy = REMEDY, .explain = explain};
