/* An `#include` that only the code in its own header needs. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    struct arrival arrival = describe_arrival(draft);
    const struct include_cut *cut = &arrival.cut;
    if (!arrival.has_line || arrival.is_own || cut->line->row.units < 2 ||
        !draft_has(draft, cut->movable_ns, 33))
        return false;
    describe(draft);
    return draft_promise(
        draft, cut->unneeded_ns + cut->movable_ns - cut->movable_ns / cut->line->row.units,
        "Move the include of %s to one source file, with the code here that uses it.",
        quote(draft->arena, cut->line->spelling));
}

const struct rule include_for_bodies_rule = {"include-for-bodies", .subjects = ABOUT(COST_HEADER),
                                             .explain = explain};
