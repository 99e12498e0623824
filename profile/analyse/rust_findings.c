/* What findings say of the user's Rust: its macros, its generic functions and its items. */
#include "profile/analyse/finding_words.h"
#include "profile/tools/crates.h"
#include "profile/util/paths.h"

/* How many times as long a crate takes with `opt-level = 3`. */
#define OPTIMISED_TIMES 4

static uint64_t time_in(const struct words *words, const char *const *phases) {
    uint64_t ns = 0;
    for (const struct cost_node *root = words->name->first_node; root; root = root->next) {
        for (const struct cost_node *node = root; node && !root->repeats;
             node = cost_tree_next(root, node))
            ns += node->what->kind == COST_PHASE && matches_any(node->what->row.name, phases)
                      ? node->self_ns
                      : 0;
    }
    return ns;
}

const char *words_on_optimising_macros(const struct words *words) {
    const struct build_unit *macros = NULL;
    uint64_t ns = 0;
    VECTOR_FOR_EACH (unit, &words->analysis->names.build->units) {
        bool is_plain =
            build_unit_is_crate(*unit) && !crates_setting(&(*unit)->process->words, "opt-level");
        macros = is_plain && strcmp((*unit)->crate_kind, "proc macro") == 0 ? *unit : macros;
        /* Cargo builds what runs at compile time without debug information. */
        ns += is_plain && !crates_setting(&(*unit)->process->words, "debuginfo") ? (*unit)->busy_ns
                                                                                 : 0;
    }
    const char *profile = macros ? crates_profile(macros) : NULL;
    if (!profile)
        return "Unless `build-override` in the profile sets an `opt-level`, macros run "
               "unoptimised. That "
               "setting speeds up edits, and can make a clean build several times as long.";
    return say(
        words->arena,
        "Macros run unoptimised. `[profile.%s.build-override] opt-level = 3` would speed up each "
        "edit, but add about %s to a clean build%s.",
        profile, quantity_time(ns * (OPTIMISED_TIMES - 1)).text, words_tune_tries_it(words));
}

void words_on_rust_macro(const struct words *words) {
    const struct name *macro = words->name;
    bool is_derive = MATCHES(macro->row.name, "#[[]derive(*");
    uint64_t expanding_ns = time_in(words, LIST(SCOPE_MACRO));
    uint64_t waiting_ns = words->parts->self_ns[COST_WAITING];
    uint64_t generated_ns = time_less(words->finding->row.total_ns, expanding_ns + waiting_ns);
    const struct {
        uint64_t ns;
        const char *what;
    } pieces[] = {{expanding_ns, "expanding it"},
                  {waiting_ns, "waiting, for something other than a core"},
                  {generated_ns, "compiling the code that it generates"}};
    const char *parts = "";
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        if (words_has(words, pieces[i].ns, 10))
            parts = say(words->arena, "%s%s %s is %s", parts, parts[0] ? ";" : ":",
                        words_share(words, pieces[i].ns), pieces[i].what);
    }
    words_point_at(words, macro);
    SUMMARY("%s%s costs %s%s.", words->quoted,
            macro->row.count ? say(words->arena, is_derive ? " on %s type%s" : " in %s call%s",
                                   quantity_count(macro->row.count).text, plural(macro->row.count))
                             : "",
            words->cost, parts);
    struct quantity each =
        quantity_time(macro->row.total_ns / (macro->row.count ? macro->row.count : 1));
    if (words_has(words, waiting_ns, 50))
        SAVING(waiting_ns,
               "It waits for a file, a server or a program as it runs: give it an offline "
               "mode or a cache, or do that work once in a build script.");
    else if (words_has(words, generated_ns, 50) && is_derive)
        ADVICE(
            "Derive it only on the types that need it, or behind a feature: each costs about %s.",
            each.text);
    else if (words_has(words, generated_ns, 50))
        ADVICE(
            "Have it generate less: let it call a function for all that is the same in each use.");
    else if (macro->is_procedural)
        ADVICE("%s", words_on_optimising_macros(words));
    else
        ADVICE("If it takes its input a piece at a time, each call reads the rest again: match it "
               "all at "
               "once with `$(...)*`, or give it less in one use.");
}

void words_on_rust_place(const struct words *words) {
    const struct name *place = words->name;
    uint64_t checking_ns = words->parts->self_ns[COST_ITEM];
    uint64_t code_ns = time_less(place->row.total_ns, checking_ns);
    words_point_at(words, place);
    if (place->instances > 1) {
        SUMMARY("The %s copies of %s cost %s %s, with the library code that they ask for.",
                quantity_count(place->instances).text, words->quoted, words->cost, words->where);
        SAVING(code_ns - code_ns / place->instances,
               "Make it not generic, by taking `dyn` or one common type, or move its body into a "
               "function "
               "that is not.");
        return;
    }
    SUMMARY("%s costs %s %s, and %s of that is compiling it and the library code that it asks for.",
            words->quoted, words->cost, words->where, words_share(words, code_ns));
    ADVICE("Have it use generic functions with fewer types; %s lists them.", words->why);
}

void words_on_item(const struct words *words) {
    words_point_at(words, words->name);
    if (words_has(words, time_in(words, LIST("eval_*")), 50)) {
        SUMMARY("Evaluating %s at compile time costs %s %s.", words->quoted, words->cost,
                words->where);
        SAVING(time_in(words, LIST("eval_*")), "Compute it at run time, as with `LazyLock`, or "
                                               "once, and take it in with `include_bytes!`.");
    } else if (words_has(words, time_in(words, LIST("coherent_trait", "specialization_graph_of")),
                         50)) {
        SUMMARY("Checking that the impls of %s do not overlap costs %s %s.", words->quoted,
                words->cost, words->where);
        ADVICE("Impls for one outer type are compared in pairs: write fewer, or one generic impl.");
    } else if (words_has(words, time_in(words, LIST(SCOPE_OBLIGATION)), 40)) {
        SUMMARY("Solving traits for %s costs %s %s.", words->quoted, words->cost, words->where);
        ADVICE("Its types are deeply nested, or have many impls to try: box one, as with `Box<dyn "
               "...>`.");
    } else {
        SUMMARY("Checking %s and making its MIR costs %s %s.", words->quoted, words->cost,
                words->where);
        ADVICE("Split it, or spell out more of its types; %s shows which phases take the time.",
               words->why);
    }
}
