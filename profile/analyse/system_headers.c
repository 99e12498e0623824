#include "profile/analyse/system_headers.h"

#include "profile/analyse/finding_words.h"

#define FEWEST_UNITS 4
#define LEAST_PERCENT 10
#define MOST_NAMED 8

/* It is where the user's code enters a header that is worth precompiling. */
static bool is_entry(const struct cost_node *node) {
    const struct name *name = node->what;
    return name->kind == COST_HEADER && name->is_library && node->blamed == name &&
           !node->repeats && name->row.units >= FEWEST_UNITS;
}

bool system_headers_find(struct build *build, const struct analysis *analysis,
                         struct finding *finding) {
    struct map headers = MAP_OF(struct row);
    const struct cost_node *any = NULL;
    *finding = (struct finding){{.name = "system headers"},
                                "headers",
                                .whole_ns = build_unit_time(build),
                                .is_system_headers = true};
    VECTOR_FOR_EACH (item, &analysis->tree.nodes.values) {
        const struct cost_node *node = *item;
        if (!is_entry(node))
            continue;
        any = node;
        ((struct row *)row_get(&headers, node->what->spelling))->total_ns += node->total_ns;
        finding->row.total_ns += node->total_ns;
        finding->saving_ns += (node->total_ns - node->total_ns / node->what->row.units) / 100 *
                              PRECOMPILED_SAVING_PERCENT;
    }
    table rows = {0};
    table_append(&rows, &headers);
    table_keep_top(&rows, MOST_NAMED);
    uint64_t ns = finding->row.total_ns;
    bool is_found = any && reaches(ns, finding->whole_ns, LEAST_PERCENT) &&
                    !reaches(rows.items[0]->total_ns, ns, 60);
    const char *list = "";
    for (size_t i = 0; i < rows.count && reaches(rows.items[i]->total_ns, ns, 1); i++)
        list = say(&build->arena, "%s%s%s", list, i ? ", " : "",
                   quote(&build->arena, rows.items[i]->name));
    finding->summary =
        say(&build->arena,
            "The %s system headers that many units read cost %s (%s) together. The largest are %s.",
            quantity_count(headers.values.count).text, quantity_time(ns).text,
            quantity_share(ns, finding->whole_ns).text, list);
    finding->advice =
        !is_found || words_has_precompiled(any->unit)
            ? "Add them to the precompiled header."
            : say(&build->arena, "Precompile them in one header%s%s.",
                  language_of(any->unit)->with_instantiations,
                  words_tune_tries_it(&(struct words){&build->arena, .analysis = analysis}));
    free(rows.items);
    map_free(&headers);
    return is_found;
}

uint64_t system_headers_claim(const struct analysis *analysis, bool claims) {
    uint64_t claimed_ns = 0;
    VECTOR_FOR_EACH (item, &analysis->tree.nodes.values) {
        for (struct cost_node *node = is_entry(*item) ? *item : NULL; node;
             node = cost_tree_next(*item, node)) {
            claimed_ns += node->is_claimed ? node->self_ns : 0;
            node->is_claimed |= claims;
        }
    }
    return claimed_ns;
}
