/* A header that several units read, and need. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    if (draft->name->row.units < 2)
        return false;
    describe(draft);
    if (!describe_arrival(draft).has_line)
        describe_payer(draft);
    uint64_t saving_ns = fix_precompiled_saving(draft_repeated(draft, draft->name->row.total_ns));
    if (unit_has_precompiled(draft->unit))
        return draft_promise(draft, saving_ns, "Add it to the precompiled header.");
    return draft_promise(draft, saving_ns, "Precompile it%s%s.", describe_precompiling(draft->unit),
                         draft_tune_tries_it(draft));
}

const struct rule shared_header_rule = {"shared-header", .subjects = ABOUT(COST_HEADER),
                                        .explain = explain};
