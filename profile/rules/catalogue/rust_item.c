/* An item that takes long in rustc's front end. */
#include "profile/rules/descriptions.h"

/* The IR instructions of a large function on the item's line; or 0. */
static uint64_t large_size_of(const struct draft *draft) {
    const struct name *item = draft->name;
    VECTOR_FOR_EACH (value, &draft->survey->analysis->names.of[COST_FUNCTION_SET].values) {
        const struct name *function = *value;
        if (item->file && function->file == item->file && function->line == item->line &&
            function->ir_instructions >= LARGE_FUNCTION)
            return function->ir_instructions;
    }
    return 0;
}

static bool explain(const struct draft *draft) {
    uint64_t evaluating_ns = describe_time_in(draft, LIST("eval_*"));
    draft_point_at(draft, draft->name);
    if (draft_has(draft, evaluating_ns, 50)) {
        draft_state(draft, "Evaluating %s at compile time costs %s %s.", draft->quoted, draft->cost,
                    draft->where);
        return draft_promise(draft, evaluating_ns,
                             "Compute it at run time, as with `LazyLock`, or once, and take it in "
                             "with `include_bytes!`.");
    }
    if (draft_has(draft, describe_time_in(draft, LIST("coherent_trait", "specialization_graph_of")),
                  50)) {
        draft_state(draft, "Checking that the impls of %s do not overlap costs %s %s.",
                    draft->quoted, draft->cost, draft->where);
        return draft_advise(
            draft,
            "Impls for one outer type are compared in pairs: write fewer, or one generic impl.");
    }
    struct payment proofs =
        shared_view_paid_by(&draft->survey->analysis->names.shared[SHARED_PROVED], draft->name);
    if (draft_has(draft, proofs.ns, 40)) {
        draft_state(draft, "Checking %s costs %s %s: %s is proving bounds of the trait %s.",
                    draft->quoted, draft->cost, draft->where, draft_share(draft, proofs.ns),
                    quote(draft->arena, proofs.cost->row.name));
        return draft_advise(draft, "%s", describe_cure_for_proofs(proofs.cost));
    }
    if (draft_has(draft, describe_time_in(draft, LIST(SCOPE_OBLIGATION)), 40)) {
        draft_state(draft, "Solving traits for %s costs %s %s.", draft->quoted, draft->cost,
                    draft->where);
        return draft_advise(draft, "Its types are deeply nested, or have many impls to try: box "
                                   "one, as with `Box<dyn ...>`.");
    }
    draft_state(draft, "Checking %s and making its MIR costs %s %s.", draft->quoted, draft->cost,
                draft->where);
    const struct share *phase = &draft->parts->largest[COST_PHASE];
    if (draft_has(draft, phase->ns, 35))
        draft_state(draft, "%s of that is in %s.", draft_share(draft, phase->ns),
                    quote(draft->arena, phase->name->spelling));
    uint64_t size = large_size_of(draft);
    if (size) {
        draft_state(draft, "It grows to %s IR instructions.", quantity_count(size).text);
        return draft_advise(draft, "Split it, and call one function for what its parts repeat.");
    }
    return draft_advise(draft, "%s shows which phases take the time.", draft->why);
}

const struct rule rust_item_rule = {"rust-item", .subjects = ABOUT(COST_ITEM), .remedy = "Split it",
                                    .explain = explain};
