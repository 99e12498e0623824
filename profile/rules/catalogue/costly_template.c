/* All instances of a template. */
#include "profile/rules/descriptions.h"

#define OR_MOVE "or move what does not depend on its arguments out of it"

static bool explain(const struct draft *draft) {
    const struct name *set = draft->name;
    describe(draft);
    if (set->instances >= MANY_INSTANCES && !set->is_library)
        return draft_advise(draft,
                            "It has at least %s distinct instances: give it fewer, " OR_MOVE ".",
                            quantity_count(set->instances).text);
    return draft_advise(draft, "%s shows its units and instances, and what it asks for.",
                        draft->why);
}

const struct rule costly_template_rule = {"costly-template", .subjects = ABOUT(COST_TEMPLATE_SET),
                                          .remedy = "Give it fewer instances, " OR_MOVE,
                                          .explain = explain};
