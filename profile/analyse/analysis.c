#include "profile/analyse/analysis.h"

#include "profile/model/events.h"
#include "profile/model/totals.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"

struct codegen_unit {
    struct row row;
    uint64_t longest_ns;
};

void analysis_init(struct analysis *analysis, const struct build *build) {
    headers_init(&analysis->headers, build);
    templates_init(&analysis->templates, &analysis->headers);
    functions_init(&analysis->functions);
    analysis->codegen_units = MAP_OF(struct codegen_unit);
    analysis->passes = analysis->phases = analysis->items = analysis->crates =
        analysis->crate_titles = analysis->constants = MAP_OF(struct row);
}

void analysis_free(struct analysis *analysis) {
    headers_free(&analysis->headers);
    templates_free(&analysis->templates);
    functions_free(&analysis->functions);
    map_free(&analysis->passes);
    map_free(&analysis->phases);
    map_free(&analysis->items);
    map_free(&analysis->codegen_units);
    map_free(&analysis->crates);
    map_free(&analysis->crate_titles);
    map_free(&analysis->constants);
}

bool analysis_is_pass_manager(const char *name) {
    return strstr(name, "PassManager") || has_suffix(name, " Pass Manager") ||
           has_suffix(name, "PassAdaptor") || strstr(name, "RequireAnalysisPass<") ||
           strcmp(name, "ModuleInlinerWrapperPass") == 0 ||
           strcmp(name, "DevirtSCCRepeatedPass") == 0 ||
           strcmp(name, "CoroConditionalWrapper") == 0;
}

static void add_totals(struct analysis *analysis, const struct build_unit *summary,
                       const struct unit *unit) {
    size_t count;
    AUTO_FREE struct name_total *totals = must(totals_by_name(unit, &count));
    for (const struct name_total *total = totals; total < totals + count; total++) {
        bool is_pass = total->category == CATEGORY_PASS || total->category == CATEGORY_ANALYSIS ||
                       total->category == CATEGORY_USER;
        if (!is_pass &&
            (total->category == CATEGORY_COMPILER || total->category == CATEGORY_BACKEND))
            continue;
        /* Their totals would top the list, and say nothing. */
        bool is_manager = is_pass && analysis_is_pass_manager(total->name);
        struct row *row = row_get(is_pass ? &analysis->passes : &analysis->phases,
                                  is_manager ? PASS_MANAGERS_ROW : total->name);
        row->count += total->count;
        row->total_ns += is_manager ? total->self_ns : total->total_ns;
        row->self_ns += total->self_ns;
        row_count_unit(row, summary);
    }
}

struct visit {
    struct analysis *analysis;
    const struct build_unit *summary;
    const struct unit *unit;
};

static void add_constant(void *context, const struct unit_event *event) {
    const struct visit *visit = context;
    AUTO_FREE char *place = headers_place(&visit->analysis->headers, visit->unit, event->detail);
    struct row *row = row_get(&visit->analysis->constants, place ? place : event->detail);
    row->count++;
    row->total_ns += event->duration_ns;
    row_count_unit(row, visit->summary);
}

static void add_items(struct analysis *analysis, const struct build_unit *summary,
                      const struct unit *unit) {
    for (const struct unit_function *item = unit->items; item < unit->items + unit->item_count;
         item++) {
        struct row *row = row_get(&analysis->items, item->name);
        row->count += item->work;
        row->self_ns = row->total_ns += item->total_ns;
        row_count_unit(row, summary);
    }
}

/* Inlining and LTO change a module, so it is described as it was in its longest step. */
static void add_codegen_units(struct analysis *analysis, const struct build_unit *summary,
                              const struct unit *unit) {
    for (const struct unit_event *event = unit->events; event < unit->events + unit->event_count;
         event++) {
        const struct unit_node *node = &unit->nodes[event->node];
        if (node->category != CATEGORY_BACKEND || (strcmp(node->name, SCOPE_OPTIMISE_MODULE) != 0 &&
                                                   strcmp(node->name, SCOPE_GENERATE_MODULE) != 0))
            continue;
        int size = (int)strcspn(event->detail, " ");
        AUTO_FREE char *key = text_format("%p %.*s", (const void *)summary, size, event->detail);
        struct row *row = map_get(&analysis->codegen_units, key);
        if (event->duration_ns > ((struct codegen_unit *)row)->longest_ns || !row->name) {
            ((struct codegen_unit *)row)->longest_ns = event->duration_ns;
            /* An incremental build's names do not say whose they are. */
            bool is_fat = node->parent != NO_INDEX &&
                          strcmp(unit->nodes[node->parent].name, SCOPE_FAT_LTO) == 0;
            bool has_crate = strstr(event->detail, "-cgu.") != NULL;
            AUTO_FREE char *detail = demangle_within(event->detail);
            AUTO_FREE char *name = concat(has_crate ? "" : summary->name, has_crate ? "" : " ",
                                          detail, is_fat ? ", after fat LTO" : "", NULL);
            row->name = arena_copy(&analysis->codegen_units.arena, name);
        }
        row->count++;
        row->self_ns = row->total_ns += event->duration_ns;
        row_count_unit(row, summary);
    }
}

void analysis_add_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct analysis *analysis = context;
    headers_add_unit(&analysis->headers, summary, unit);
    templates_add_unit(&analysis->templates, summary, unit);
    functions_add_unit(&analysis->functions, summary, unit);
    add_totals(analysis, summary, unit);
    if (unit->crate_kind[0] || summary->kind == UNIT_LINK)
        add_codegen_units(analysis, summary, unit);
    if (unit->crate_kind[0]) {
        add_items(analysis, summary, unit);

        ((struct row *)row_get(&analysis->crates, summary->name))->total_ns += summary->cpu_ns;
        if (strcmp(summary->title, summary->name) != 0)
            ((struct row *)row_get(&analysis->crate_titles, summary->title))->total_ns +=
                summary->cpu_ns;
    }
    events_each_constant(unit, add_constant, &(struct visit){analysis, summary, unit});
}
