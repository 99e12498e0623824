#include "profile/analysis.h"

#include "profile/events.h"
#include "profile/paths.h"
#include "profile/totals.h"

void analysis_init(struct analysis *analysis, const struct build *build) {
    headers_init(&analysis->headers, build);
    templates_init(&analysis->templates, &analysis->headers);
    functions_init(&analysis->functions);
    analysis->passes = analysis->phases = analysis->items = analysis->constants =
        MAP_OF(struct row);
}

void analysis_free(struct analysis *analysis) {
    headers_free(&analysis->headers);
    templates_free(&analysis->templates);
    functions_free(&analysis->functions);
    map_free(&analysis->passes);
    map_free(&analysis->phases);
    map_free(&analysis->items);
    map_free(&analysis->constants);
}

bool analysis_is_pass_manager(const char *name) {
    return strstr(name, "PassManager") || has_suffix(name, "PassAdaptor") ||
           strstr(name, "RequireAnalysisPass<") || strcmp(name, "ModuleInlinerWrapperPass") == 0 ||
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
        if (!is_pass && !category_is_frontend(total->category))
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

void analysis_add_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct analysis *analysis = context;
    headers_add_unit(&analysis->headers, summary, unit);
    templates_add_unit(&analysis->templates, summary, unit);
    functions_add_unit(&analysis->functions, summary, unit);
    add_totals(analysis, summary, unit);
    events_each_constant(unit, add_constant, &(struct visit){analysis, summary, unit});
}
