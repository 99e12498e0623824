/* A source whose time goes mostly to the assembler. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    uint64_t ns = draft->unit->assembler_ns;
    if (!draft_has(draft, ns, 50))
        return false;
    draft->finding->file = draft->unit->name;
    draft_state(draft, "%s%s costs %s apart from its headers, and %s of that is in the assembler.",
                draft->finding->is_rest ? "The rest of " : "", draft->quoted, draft->cost,
                draft_share(draft, ns));
    return draft_advise(
        draft,
        "Have it make less data, code or debug information; `-S` shows which there is most of.");
}

const struct rule assembler_rule = {"assembler", .subjects = ABOUT(COST_UNIT), .explain = explain};
