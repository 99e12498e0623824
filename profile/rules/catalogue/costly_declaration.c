/* One declaration, with all that it asks for. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    const struct share *macro = &draft->parts->largest[COST_MACRO];
    enum declaration_kind declares = NAME_AS(declaration, draft->name)->declares;
    describe(draft);
    if (draft->name->is_library)
        return draft_advise(draft,
                            "It comes with a library's header; %s shows which units pay for it.",
                            draft->why);
    if (draft_has(draft, macro->ns, 30) && describe_tokens(draft, macro->name)[0])
        return draft_advise(draft,
                            "Make %s expand to less: use a function for it, or keep its arguments "
                            "in variables and do not nest it.",
                            quote(draft->arena, macro->name->spelling));
    const struct name *code = draft->parts->largest[COST_FUNCTION_SET].name;
    if (code && !code->is_library && code->instances >= MANY_INSTANCES) {
        draft_state(draft, "It has %s instances.", quantity_count(code->instances).text);
        return draft_advise(draft, "%s", unit_compiler(draft->unit)->advice_on_generic);
    }
    if (describe_has_templates(draft))
        return draft_advise(
            draft, "Use lighter templates there, or fewer instances of them; %s lists them.",
            draft->why);
    uint64_t evaluating_ns = describe_evaluated(draft, draft->name).ns;
    if (declares != DECLARATION_ASSERTION && draft_has(draft, evaluating_ns, 50))
        return draft_promise(draft, evaluating_ns, "%s.", costly_constant_rule.remedy);
    if (declares == DECLARATION_VARIABLE)
        return draft_advise(
            draft,
            "That is the cost of its initialiser: shorten that, or load the data at run time.");
    if (declares == DECLARATION_ASSERTION)
        return draft_advise(draft, "Check it in a test, or on a smaller input.");
    return draft_advise(draft, "%s shows which phases and passes take the time.", draft->why);
}

const struct rule costly_declaration_rule = {"costly-declaration", .subjects = ABOUT(COST_PLACE),
                                             .explain = explain};
