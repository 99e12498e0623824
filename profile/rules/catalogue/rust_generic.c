/* A function of the user's in Rust, with its copies and the generic code that it asks for. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    const struct name *place = draft->name;
    if (!build_unit_is_crate(draft->unit))
        return false;
    uint64_t code_ns = time_less(place->row.total_ns, draft->parts->self_ns[COST_ITEM]);
    draft_point_at(draft, place);
    if (place->instances > 1) {
        draft_state(
            draft, "The %s copies of %s cost %s %s, with the library code that they ask for.",
            quantity_count(place->instances).text, draft->quoted, draft->cost, draft->where);
        return draft_promise(draft, code_ns - code_ns / place->instances,
                             "Make it not generic, by taking `dyn` or one common type, or move its "
                             "body into a function that is not.");
    }
    draft_state(
        draft,
        "%s costs %s %s, and %s of that is compiling it and the library code that it asks for.",
        draft->quoted, draft->cost, draft->where, draft_share(draft, code_ns));
    struct payment generic =
        shared_view_paid_by(&draft->survey->analysis->names.shared[SHARED_GENERIC], place);
    if (draft_has(draft, generic.ns, 25))
        draft_state(draft, "%s is %s %s.", draft_share(draft, generic.ns),
                    strstr(generic.cost->row.name, "::") ? "the libraries' impls of"
                                                         : "generic code of the crate",
                    quote(draft->arena, generic.cost->row.name));
    return draft_advise(draft, "Have it use generic functions with fewer types; %s lists them.",
                        draft->why);
}

const struct rule rust_generic_rule = {"rust-generic", .subjects = ABOUT(COST_PLACE),
                                       .explain = explain};
