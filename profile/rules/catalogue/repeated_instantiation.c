/* Instances of a template that several units each make. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    const struct name *set = draft->name;
    if (set->row.count < 2 * (uint64_t)set->instances || set->row.units < 2)
        return false;
    describe(draft);
    /* `extern template` holds back no class, and so none of a recursion among classes. */
    const char *or_extern = name_is_recursive(set)
                                ? "replace the recursion with a pack expansion or a fold"
                                : "declare it `extern template` and instantiate it once";
    return draft_promise(
        draft, set->row.total_ns - set->row.total_ns / set->row.count * set->instances,
        "The units repeat each other's work: use it in one source file only, or %s.", or_extern);
}

const struct rule repeated_instantiation_rule = {
    "repeated-instantiation", .subjects = ABOUT(COST_TEMPLATE_SET), .explain = explain};
