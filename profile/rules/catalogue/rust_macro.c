/* Expanding one of Rust's macros, and compiling what it generates. */
#include "profile/processes/crates.h"
#include "profile/rules/descriptions.h"

static bool advise_optimising(const struct draft *draft) {
    const struct build_unit *macros = NULL;
    uint64_t ns = 0;
    VECTOR_FOR_EACH (unit, &draft->survey->build->units) {
        const struct invocation *rustc = &(*unit)->process->invocation;
        bool is_plain = build_unit_is_crate(*unit) && !invocation_setting(rustc, "opt-level");
        macros = is_plain && strcmp((*unit)->crate_kind, "proc macro") == 0 ? *unit : macros;
        /* Cargo builds what runs at compile time without debug information. */
        ns += is_plain && !invocation_setting(rustc, "debuginfo") ? (*unit)->busy_ns : 0;
    }
    const char *profile = macros ? crates_profile(macros) : NULL;
    if (!profile)
        return draft_advise(
            draft,
            "Unless `build-override` in the profile sets an `opt-level`, macros run unoptimised. "
            "That setting speeds up edits, and can make a clean build several times as long.");
    return draft_advise(draft,
                        "Macros run unoptimised. `[profile.%s.build-override] opt-level = 3` would "
                        "speed up each edit, and slow down the crates that run at compile time, "
                        "which now take %s of a clean build%s.",
                        profile, quantity_time(ns).text, draft_tune_tries_it(draft));
}

static bool explain_one(const struct draft *draft) {
    const struct name *macro = draft->name;
    uint64_t calls = macro->row.count;
    bool is_derive = MATCHES(macro->row.name, "#[[]derive(*");
    uint64_t expanding_ns = describe_time_in(draft, LIST(SCOPE_MACRO));
    uint64_t waiting_ns = draft->parts->self_ns[COST_WAITING];
    uint64_t generated_ns = time_less(draft->finding->row.total_ns, expanding_ns + waiting_ns);
    const struct piece pieces[] = {{expanding_ns, "expanding it"},
                                   {waiting_ns, "waiting, for something other than a core"},
                                   {generated_ns, "compiling the code that it generates"}};
    draft_point_at(draft, macro);
    draft_state(draft, "%s%s costs %s%s.", draft->quoted,
                calls ? say(draft->arena, is_derive ? " on %s type%s" : " in %s call%s",
                            quantity_count(calls).text, plural(calls))
                      : "",
                draft->cost, draft_pieces(draft, pieces, COUNT_OF(pieces), 10));
    if (draft_has(draft, waiting_ns, 50))
        return draft_promise(
            draft, waiting_ns,
            "Each compile of the crate waits again: do that work once, as in a build script.");
    if (draft_has(draft, generated_ns, 50) && is_derive)
        return draft_advise(
            draft,
            "Derive it only on the types that need it, or behind a feature: each costs about %s.",
            quantity_time(macro->row.total_ns / (calls ? calls : 1)).text);
    if (draft_has(draft, generated_ns, 50))
        return draft_advise(
            draft,
            "Have it generate less: let it call a function for all that is the same in each use.");
    if (NAME_AS(macro, macro)->is_procedural)
        return advise_optimising(draft);
    return draft_advise(
        draft, "Give it less input, or have it call itself less; %s lists its uses.", draft->why);
}

/* Where macros have no names, they are one phase. */
static bool explain(const struct draft *draft) {
    if (draft->name->kind == COST_MACRO)
        return build_unit_is_crate(draft->unit) && explain_one(draft);
    draft_state(draft, "Running procedural macros costs %s %s.", draft->cost, draft->where);
    return advise_optimising(draft);
}

const struct rule rust_macro_rule = {
    "rust-macro", .subjects = ABOUT(COST_MACRO) | ABOUT(COST_PHASE), .explain = explain};
