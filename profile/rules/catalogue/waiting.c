/* Time in which compilers were blocked. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    draft_state(draft, "Waiting, for something other than a core, costs %s %s.", draft->cost,
                draft->where);
    return draft_advise(
        draft, "Look for a slow disk, a network, or a macro or plugin that sleeps; %s shows where.",
        draft->why);
}

const struct rule waiting_rule = {"waiting", .subjects = ABOUT(COST_WAITING), .explain = explain};
