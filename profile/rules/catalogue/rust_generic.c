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
    draft_state(draft, "%s costs %s %s, with the library code that it asks for.", draft->quoted,
                draft->cost, draft->where);
    struct payment generic =
        shared_view_paid_by(&draft->survey->analysis->names.shared[SHARED_GENERIC], place);
    const struct share *own = &draft->parts->largest[COST_FUNCTION_SET];
    if (own->name && !own->name->is_library && own->ns > generic.ns &&
        own->name->ir_instructions >= LARGE_FUNCTION) {
        draft_state(draft, "It grows to %s IR instructions.",
                    quantity_count(own->name->ir_instructions).text);
        return draft_advise(draft, "Split it, and call one function for what its parts repeat.");
    }
    if (!draft_has(draft, generic.ns, 20))
        return draft_advise(draft, "%s lists its parts.", draft->why);
    draft_state(draft, "%s of that is the %s %s.", draft_share(draft, generic.ns),
                generic.cost->type, quote(draft->arena, generic.cost->row.name));
    return draft_advise(
        draft,
        "Use that with fewer or simpler types, or behind a `Box<dyn ...>`; %s lists the instances.",
        draft->why);
}

const struct rule rust_generic_rule = {"rust-generic", .subjects = ABOUT(COST_PLACE),
                                       .explain = explain};
