/* A constant that takes long to evaluate. */
#include "profile/rules/descriptions.h"

#define REMEDY "Compute it in a generator, or at run time"

static bool explain(const struct draft *draft) {
    describe(draft);
    return draft_promise(draft, draft->name->row.total_ns, REMEDY ".");
}

const struct rule costly_constant_rule = {"costly-constant", .subjects = ABOUT(COST_CONSTANT),
                                          .remedy = REMEDY, .explain = explain};
