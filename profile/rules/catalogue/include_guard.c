/* A header that one unit reads again and again. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    const struct name *header = draft->name;
    uint64_t repeated_ns = NAME_AS(header, header)->repeated_ns;
    if (!draft_has(draft, repeated_ns, 50))
        return false;
    draft_state(draft, "%s is read %s times %s, and costs %s.", draft->quoted,
                quantity_count(header->row.count).text, draft->where, draft->cost);
    if (header->is_library)
        return draft_advise(draft, "Include it in fewer places; %s lists them.", draft->why);
    draft->finding->file = header->row.name;
    draft->finding->line = 1;
    return draft_promise(
        draft, repeated_ns,
        "Unless it is meant to be read again, give it an include guard or `#pragma once`.");
}

const struct rule include_guard_rule = {"include-guard", .subjects = ABOUT(COST_HEADER),
                                        .explain = explain};
