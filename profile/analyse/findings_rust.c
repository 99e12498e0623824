/* Findings on crates, build scripts, macros, items and generic functions. */
#include "profile/analyse/finding_maker.h"
#include "profile/model/arguments.h"

static void find_crate(struct maker *maker, const struct build_unit *crate) {
    struct finding *finding = add_finding(maker, "crate", crate->name, crate->busy_ns);
    if (strcmp(crate->crate_kind, CRATE_DOCUMENTATION) == 0) {
        finding->summary = say(maker->arena, "Documenting %s costs %s.",
                               quote(maker->arena, crate->name), cost(maker, crate->busy_ns));
        finding->advice =
            "rustdoc's own work has no phases here. `cargo doc --no-deps` skips the dependencies.";
        return;
    }
    AUTO_FREE char *word = arguments_quote(crate->name);
    bool is_mostly_llvm = crate->backend_ns > crate->frontend_ns;
    finding->summary =
        say(maker->arena, "Compiling %s costs %s, of which %s is in %s.",
            quote(maker->arena, crate->title), cost(maker, crate->busy_ns),
            quantity_share(is_mostly_llvm ? crate->backend_ns : crate->frontend_ns, crate->busy_ns)
                .text,
            is_mostly_llvm ? "LLVM" : "the front end");
    finding->advice = say(
        maker->arena,
        "%s shows which parts. If it is a dependency, turn off the features that you do not use%s.",
        quote(maker->arena, say(maker->arena, "ccprof why %s", word)),
        is_mostly_llvm ? ", or lower its `opt-level`" : "");
}

static void find_script_run(struct maker *maker, const struct build_unit *run) {
    struct finding *finding = add_finding(maker, "crate", run->name, run->busy_ns);
    finding->summary = say(maker->arena, "%s costs %s, apart from the compilers that it runs.",
                           quote(maker->arena, run->title), cost(maker, run->busy_ns));
    finding->advice = "`ccprof report --section processes` shows what it runs. Unless it prints "
                      "`cargo:rerun-if-changed`, any edit to its package runs it again.";
}

static void find_generic(struct maker *maker, const struct function_set *set) {
    struct finding *finding = add_finding(maker, "function", set->row.name, set->row.total_ns);
    const char *name = quote(maker->arena, set->row.name);
    if (set->instances == 1 || !set->is_generic) {
        finding->summary =
            say(maker->arena, "Optimising %s costs %s %s.", name, cost(maker, set->row.total_ns),
                in_units(maker, set->row.count, set->costliest->costliest_unit));
        finding->advice =
            functions_is_rust_library(set->row.name)
                ? "It is the standard library's; `ccprof why` with its name shows which crates pay "
                  "for it."
                : "Split it, or have less inlined in it; `ccprof why` with its name shows "
                  "which passes take the time.";
        return;
    }
    finding->summary =
        say(maker->arena, "Optimising the %s instances of %s costs %s.",
            quantity_count(set->instances).text, name, cost(maker, set->row.total_ns));
    finding->advice = functions_is_rust_library(set->row.name)
                          ? "There is one for each type that it is used with; `ccprof why` with "
                            "its name shows in which crates."
                          : "Move what does not depend on its type parameters into a function that "
                            "is not generic.";
}

static void find_item(struct maker *maker, const struct row *item) {
    struct finding *finding = add_finding(maker, "item", item->name, item->total_ns);
    finding->summary = say(maker->arena, "Checking %s and making its MIR costs %s %s.",
                           quote(maker->arena, item->name), cost(maker, item->total_ns),
                           in_units(maker, item->units, item->subject));
    finding->advice = "Split it, or spell out more of its types; `ccprof why` with its name shows "
                      "which phases take the time.";
}

void findings_in_rust(struct maker *maker, const struct analysis *analysis) {
    VECTOR_FOR_EACH (item, &maker->build->units) {
        const struct build_unit *unit = *item;
        if (unit->kind == UNIT_RUN && matters(maker, unit->busy_ns, 5))
            find_script_run(maker, unit);
        else if (unit->crate_kind[0] && unit->status == STATUS_OK &&
                 analysis->crates.values.count > 1 && matters(maker, unit->busy_ns, 10))
            find_crate(maker, unit);
    }
    VECTOR_FOR_EACH (item, &analysis->functions.sets.values) {
        const struct function_set *set = *item;
        if (set->is_rust && matters(maker, set->row.total_ns, 2))
            find_generic(maker, set);
    }
    VECTOR_FOR_EACH (item, &analysis->items.values) {
        if (matters(maker, ((struct row *)*item)->total_ns, 2))
            find_item(maker, *item);
    }
    const struct row *macros = map_find(&analysis->phases, SCOPE_PROC_MACRO);
    if (macros && matters(maker, macros->total_ns, 5)) {
        struct finding *finding = add_finding(maker, "macro", macros->name, macros->total_ns);
        finding->summary =
            say(maker->arena, "Running procedural macros %s time%s costs %s %s.",
                quantity_count(macros->count).text, plural(macros->count),
                cost(maker, macros->total_ns), in_units(maker, macros->units, macros->subject));
        finding->advice = "Cargo builds them unoptimised unless `[profile.*.build-override]` sets "
                          "an `opt-level`.";
    }
}
