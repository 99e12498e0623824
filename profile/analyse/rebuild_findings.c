/* What findings say of why a build ran, and of what the next edits will cost. */
#include "profile/analyse/finding_words.h"

#define LEAST_PERCENT 10
#define FEWEST_COMMITS 3
#define FEWEST_UNITS 3

static const char *compiles_of(const struct words *words, const struct row *row, uint64_t count) {
    return say(words->arena, "%s unit%s (%s)", quantity_count(count).text, plural(count),
               quantity_time(row->total_ns).text);
}

/* The line of the user's that brings the header to the most units, or NULL. */
static const struct name *widest_include(const struct analysis *analysis, const struct name *header,
                                         uint64_t *units) {
    const struct include_edge *widest = NULL;
    VECTOR_FOR_EACH (item, &analysis->includes.edges.values) {
        const struct include_edge *edge = *item;
        if (edge->header == header && edge->line && !edge->is_in_source &&
            edge->visits > (widest ? widest->visits : 0))
            widest = edge;
    }
    *units = !widest ? 0 : widest->visits < widest->row.units ? widest->visits : widest->row.units;
    return widest ? widest->line : NULL;
}

static void advise_on_spread(const struct words *words, const struct rebuild_cost *cost) {
    uint64_t units = 0;
    const struct name *line = cost ? widest_include(words->analysis, cost->file, &units) : NULL;
    words_point_at_part(words, line,
                        line ? words->finding->row.total_ns / cost->readers.count * units : 0);
    if (line)
        ADVICE("The include on this line brings it to %s units: move that to the sources that need "
               "it, or split off what changes.",
               quantity_count(units).text);
    else
        ADVICE("Split off what changes in it, so that fewer units depend on that.");
}

static void on_root(const struct words *words, const struct rebuild_root *root) {
    const char *name = quote(words->arena, root->row.name);
    const char *detail = quote(words->arena, root->detail);
    const char *what = compiles_of(words, &root->row, root->row.count);
    bool is_all_same = root->row.count && root->same_compiles == root->row.count;
    const char *same = !root->same_compiles ? ""
                       : is_all_same        ? " They all came out the same as before."
                                     : say(words->arena, " %s of them came out the same as before.",
                                           quantity_count(root->same_compiles).text);
    words->finding->saving_ns = root->row.total_ns / 4;
    words->finding->is_guess = true;
    if (root->kind == ROOT_MISSING_WATCH) {
        SUMMARY("%s watches %s, which does not exist, so every build runs it and rebuilds %s.",
                detail, name, what);
        SAVING(root->row.total_ns, "Have it print `rerun-if-changed` only for paths that exist.");
    } else if (root->kind == ROOT_WATCHES_ALL) {
        SUMMARY("%s prints no `rerun-if-changed`, so any change in its package runs it, which "
                "rebuilt %s.",
                detail, what);
        ADVICE("Have it print `cargo:rerun-if-changed=` for each file that it reads.");
    } else if (root->kind == ROOT_FUTURE) {
        SUMMARY("%s has a time in the future, so every build rebuilds %s.%s", name, what, same);
        SAVING(root->row.total_ns, "Touch it, and look for a clock that is wrong.");
    } else if (root->kind == ROOT_GENERATED) {
        SUMMARY("%s, rewritten by %s%s, rebuilt %s.%s", name, detail,
                root->is_same ? " with the same content" : "", what, same);
        if (root->is_same || is_all_same)
            SAVING(root->row.total_ns, "Have it replace the file only when that differs, as with "
                                       "`cmp` or `copy_if_different`; "
                                       "ninja's rule then needs `restat = 1`.");
        else
            ADVICE("Put what changes in it, such as a date, into one source file, and only declare "
                   "that in the header.");
    } else if (root->kind == ROOT_EDIT) {
        SUMMARY("%s had changed, and rebuilt %s.%s", name, what, same);
        advise_on_spread(words, map_find(&words->analysis->rebuild_costs.files, root->row.name));
    } else {
        SUMMARY(root->kind == ROOT_COMMAND
                    ? "The command changed (%s), which rebuilt %s.%s"
                    : "%s had changed, and with it perhaps the commands, which rebuilt %s.%s",
                name, what, same);
        ADVICE("If it changes often, give the flag only to the sources that need it, or keep a "
               "build folder for each setting.");
    }
}

static void on_edits(table *rows, struct build *build, const struct analysis *analysis) {
    const struct rebuild_costs *costs = &analysis->rebuild_costs;
    const struct rebuild_cost *worst = NULL;
    VECTOR_FOR_EACH (item, &costs->files.values) {
        const struct rebuild_cost *cost = *item;
        if (cost->commits >= FEWEST_COMMITS && cost->readers.count >= FEWEST_UNITS &&
            (!worst || rebuild_cost_weight(costs, cost) > rebuild_cost_weight(costs, worst)))
            worst = cost;
    }
    if (!worst || !reaches(worst->row.total_ns, build_unit_time(build), LEAST_PERCENT))
        return;
    const struct words *words = &(struct words){
        &build->arena,
        findings_add(rows, build,
                     (struct finding){{worst->row.name, .total_ns = worst->row.total_ns},
                                      "edit",
                                      .whole_ns = rebuild_cost_weight(costs, worst),
                                      .is_guess = true}),
        analysis, .name = NULL};
    SUMMARY("An edit to %s rebuilds %s, and %s of the latest commits made one: no file's edits "
            "cost more.",
            quote(words->arena, worst->row.name), compiles_of(words, &worst->row, worst->row.units),
            quantity_count(worst->commits).text);
    advise_on_spread(words, worst);
}

void finding_words_on_rebuilds(table *rows, struct build *build, const struct analysis *analysis,
                               const struct reasons *reasons) {
    uint64_t whole_ns = build_unit_time(build);
    VECTOR_FOR_EACH (item, &reasons->roots.values) {
        const struct rebuild_root *root = *item;
        bool is_everyday =
            root->kind == ROOT_EDIT || root->kind == ROOT_COMMAND || root->kind == ROOT_RULES;
        if ((is_everyday && root->row.count < 2) || root->row.total_ns < SHORTEST_FINDING_NS ||
            !reaches(root->row.total_ns, whole_ns, LEAST_PERCENT))
            continue;
        on_root(&(struct words){&build->arena,
                                findings_add(rows, build,
                                             (struct finding){
                                                 {root->row.name, .total_ns = root->row.total_ns},
                                                 "rebuild",
                                                 .whole_ns = whole_ns}),
                                analysis, .name = NULL},
                root);
    }
    on_edits(rows, build, analysis);
}
