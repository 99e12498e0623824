/* A function, or all its instances, in the back end. */
#include "profile/rules/descriptions.h"

#define REMEDY "Split it"

static bool explain(const struct draft *draft) {
    describe(draft);
    describe_pass(draft);
    if (draft->name->is_library)
        return draft_advise(draft, "It is a library's; %s shows which units pay for it.",
                            draft->why);
    if (draft->name->instances > 1)
        return draft_advise(draft, "%s", unit_compiler(draft->unit)->advice_on_generic);
    /* Several passes take more than twice as long for twice the code. */
    if (draft->name->ir_instructions && draft->name->ir_instructions < LARGE_FUNCTION)
        return draft_advise(draft, "%s shows which passes take the time.", draft->why);
    return draft_advise(draft, REMEDY "; %s shows which passes take the time.", draft->why);
}

const struct rule costly_function_rule = {"costly-function", .subjects = ABOUT(COST_FUNCTION_SET),
                                          .remedy = REMEDY, .explain = explain};
