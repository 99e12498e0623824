/* A template that instantiates itself, level after level. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    if (!name_is_recursive(draft->name))
        return false;
    describe(draft);
    return draft_advise(draft, "Each level makes instances of its own: replace the recursion with "
                               "a pack expansion, a fold or a `constexpr` loop.");
}

const struct rule recursive_template_rule = {
    "recursive-template", .subjects = ABOUT(COST_TEMPLATE_SET), .explain = explain};
