#include "profile/query/report.h"

#include "profile/attribute/baseline_builder.h"
#include "profile/read/baseline_json.h"
#include "profile/read/load.h"
#include "profile/util/json_values.h"

#include "profile/query/memory_section.h"
#include "profile/read/saved_secrets.h"
#include "profile/toolchain/manifest.h"
#include <fnmatch.h>

const struct section *report_section_called(const char *key) {
    for (const struct section *section = sections; section < sections + section_count; section++) {
        if (strcmp(key, section->key) == 0)
            return section;
    }
    return NULL;
}

static void visit_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct report *report = context;
    analysis_add_unit(&report->analysis, summary, unit);
    if (report->visitor.visit)
        report->visitor.visit(report->visitor.context, summary, unit);
}

static char *check_saved(const struct report *report) {
    const json_t *saved = report->saved;
    if (count_at(saved, "version") > REPORT_VERSION)
        return xstrdup("saved by a newer ccprof; upgrade to read it");
    if (count_at(saved, "version") == 0 || !json_is_object(json_object_get(saved, "build")))
        return xstrdup("neither a saved report nor a trace from -ftime-trace");
    for (const struct section *section = sections; section < sections + section_count; section++) {
        const json_t *rows = json_object_get(saved, section->key);
        if (rows && !json_is_array(rows))
            return text_format("`%s` is not a list", section->key);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            if (!json_is_string(json_object_get(json_array_get(rows, i), "name")))
                return text_format("row %zu of `%s` has no name", i + 1, section->key);
        }
    }
    if (report->baseline_only && !report->saved_baseline.text)
        return xstrdup("was saved without its baseline; save it without --top and --filter, or "
                       "with `--section " BASELINE_KEY "`");
    return report->only && !json_object_get(saved, report->only->key)
               ? text_format("was saved without `%s`", report->only->key)
               : NULL;
}

static bool add_saved_member(void *context, const char *key, struct json_slice value) {
    struct report *report = context;
    if (strcmp(key, BASELINE_KEY) == 0)
        report->saved_baseline = report->wants_baseline ? value : (struct json_slice){0};
    else if (!report->baseline_only || !report_section_called(key))
        return json_object_set_new(report->saved, key,
                                   saved_secrets_hide(key, json_slice_parse(value))) == 0;
    return true;
}

/* A plain one can be copied as it is, but for its secrets. Those of a packed one are out of sight.
 */
static char *read_packed_baseline(struct report *report) {
    struct json_slice saved = report->saved_baseline;
    if (!saved.text || !baseline_json_is_packed(saved))
        return NULL;
    report->saved_baseline.text = NULL;
    return baseline_json_read(saved, &report->baseline);
}

/* Leaves `saved` NULL if the path is something other than a saved report. */
static char *load_saved(struct report *report) {
    size_t size;
    char *problem;
    report->saved_text = load_saved_text(report->path, &size, &problem);
    if (!report->saved_text)
        return problem;
    report->saved = must(json_object());
    baseline_init(&report->baseline);
    if (!json_slice_each((struct json_slice){report->saved_text, size}, add_saved_member, report))
        return json_text_fault(report->saved_text, size);
    if (!report->saved_baseline.text) {
        free(report->saved_text);
        report->saved_text = NULL;
    }
    if (!json_object_get(report->saved, "traceEvents")) {
        problem = check_saved(report);
        return problem ? problem : read_packed_baseline(report);
    }
    json_decref(report->saved);
    report->saved = NULL;
    return NULL;
}

char *report_load(struct report *report, const char *path, void (*progress)(size_t, size_t)) {
    report->path = path;
    bool has_counts = !report->baseline_only && counts_are_in(path);
    AUTO_FREE char *cause = has_counts ? NULL : load_saved(report);
    if (cause || report->saved)
        return cause ? text_format("%s: %s", path, cause) : NULL;

    struct baseline_builder builder;
    baseline_builder_init(&builder, &report->baseline);
    analysis_init(&report->analysis, &report->build);
    report->analysis.names.has_limit = !report->wants_every_name && !report->filter &&
                                       !has_counts && !(report->only && !report->top);
    if (report->wants_baseline)
        report->analysis.visitor = (struct cost_visitor){baseline_builder_add, &builder};
    struct load_options options = {.visitor = {visit_unit, report},
                                   .progress = progress,
                                   .with_samples = !report->baseline_only,
                                   .has_counts = has_counts};
    char *problem = load_profile(path, &options, &report->build);
    analysis_finish(&report->analysis);
    baseline_builder_finish(&builder, &report->build);
    if (!problem && !report->baseline_only)
        counts_load(&report->counts, path, &report->build);
    schedule_analyse(&report->schedule, &report->build, &report->analysis.jobs);
    return problem;
}

char *report_load_baseline(const char *path, struct baseline *baseline,
                           void (*progress)(size_t, size_t)) {
    struct report report = {.wants_baseline = true, .baseline_only = true};
    char *problem = report_load(&report, path, progress);
    *baseline = report.baseline;
    baseline_init(&report.baseline);
    AUTO_FREE char *damage = problem || !report.saved_baseline.text
                                 ? NULL
                                 : baseline_json_read(report.saved_baseline, baseline);
    report_free(&report);
    const char *cause = damage ? damage : baseline->refusal;
    return !problem && cause ? text_format("%s: %s", path, cause) : problem;
}

void report_free(struct report *report) {
    json_decref(report->saved);
    free(report->saved_text);
    map_free(&report->cache_use);
    counts_free(&report->counts);
    baseline_free(&report->baseline);
    schedule_free(&report->schedule);
    analysis_free(&report->analysis);
    build_free(&report->build);
}

json_t *report_build(const struct report *report) {
    if (report->saved)
        return json_incref(json_object_get(report->saved, "build"));
    const struct build *build = &report->build;
    uint64_t frontend_ns = 0;
    uint64_t backend_ns = 0;
    uint64_t link_ns = 0;
    uint64_t waiting_ns = 0;
    uint64_t counts[UNIT_KIND_COUNT] = {0};
    uint64_t crates = 0;
    uint64_t failures = 0;
    VECTOR_FOR_EACH (unit, &build->units) {
        frontend_ns += (*unit)->frontend_ns;
        backend_ns += (*unit)->backend_ns;
        link_ns +=
            (*unit)->kind == UNIT_LINK ? time_less((*unit)->busy_ns, (*unit)->backend_ns) : 0;
        waiting_ns += (*unit)->waiting_ns;
        counts[(*unit)->kind]++;
        crates += build_unit_is_crate(*unit);
        failures += (*unit)->status == STATUS_FAILED || (*unit)->status == STATUS_KILLED;
    }
    const struct {
        const char *key;
        uint64_t value;
    } figures[] = {
        {"wall_ns", build->wall_ns},
        {"cpu_ns", build->cpu_ns},
        {"processes", build->processes.count},
        {"compiles", counts[UNIT_COMPILE]},
        {"crates", crates},
        {"links", counts[UNIT_LINK]},
        {"failures", failures},
        {"unit_ns", build_unit_time(build)},
        {"frontend_ns", frontend_ns},
        {"backend_ns", backend_ns},
        {"link_ns", link_ns},
        {"waiting_ns", waiting_ns},
        {"unnamed_ns", report->analysis.names.unnamed_ns},
        {"cores", build->cores},
        {"underused_ns", report->schedule.underused_ns},
        {"idle_core_ns", report->schedule.idle_core_ns},
    };
    AUTO_FREE char *outcome = build_outcome(build);
    enum status status = build->unsuccessful ? build->unsuccessful->status : STATUS_OK;
    json_t *object = must(json_pack(
        "{ss ss* ss ss}", "status", status_name(status), "outcome", outcome, "source",
        build->is_from_time_traces ? "time-trace" : "recording", "folder", build->directory));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_object_set_new(object, figures[i].key,
                            json_integer((json_int_t)(figures[i].value & INT64_MAX)));
    memory_section_describe_build(object, &report->analysis);
    const struct forecast *forecast = &report->schedule.forecast;
    json_object_set_new(object, "critical_path_from",
                        json_string(forecast->chain.count ? "dependencies" : "times"));
    json_t *by_cores = must(json_object());
    for (unsigned i = 0; i < FORECAST_COUNT; i++) {
        AUTO_FREE char *cores = text_format("%u", 1U << i);
        json_object_set_new(by_cores, cores,
                            json_integer((json_int_t)(forecast->wall_ns[i] & INT64_MAX)));
    }
    if (forecast->chain.count)
        json_object_set(object, "wall_ns_by_cores", by_cores);
    json_decref(by_cores);
    return object;
}

json_t *report_warnings(const struct report *report) {
    json_t *warnings = must(json_array());
    size_t index;
    json_t *saved;
    json_array_foreach (json_object_get(report->saved, "warnings"), index, saved) {
        if (json_is_string(saved))
            json_array_append(warnings, saved);
    }
    AUTO_FREE char *outcome = build_outcome(&report->build);
    if (outcome)
        json_array_append_new(warnings, json_string(outcome));
    for (size_t i = 0; i < report->build.warnings.values.count; i++) {
        AUTO_FREE char *warning = build_warning(&report->build, i);
        json_array_append_new(warnings, json_string(warning));
    }
    return warnings;
}

char *report_legend(const struct section *section, const json_t *build) {
    if (section->is_sequence && strcmp(text_at(build, "critical_path_from"), "dependencies") == 0)
        return xstrdup("The longest chain of commands in which each reads what the one before "
                       "wrote, or follows it in a script. Between them, the build tool's name "
                       "stands for waits for a core or for other work.");
    uint64_t crates = count_at(build, "crates");
    const char *more = count_at(build, "compiles") > crates ? section->c_family_legend : NULL;
    return concat(section->legend, more ? " " : "", more, NULL);
}

bool report_shows(const struct report *report, const struct section *section) {
    if (report->only || report->baseline_only)
        return report->only == section;
    return report->saved
               ? json_object_get(report->saved, section->key) != NULL
               : !section->on_request && (!section->needs_files || report->build.has_files) &&
                     (!section->is_of_counts || report->counts.was_counted);
}

/* The filter is part of the name, or a glob for the whole of it or for what follows a slash. */
static bool passes_filter(const struct report *report, const char *name) {
    if (!report->filter || strstr(name, report->filter) ||
        manifest_names_crate(report->filter, strlen(report->filter), name))
        return true;
    for (const char *rest = name; rest; rest = strchr(rest + 1, '/')) {
        if (fnmatch(report->filter, rest + (rest != name), 0) == 0)
            return true;
        if (!*rest)
            break;
    }
    return false;
}

/* The rows of a saved report have their JSON as their subject. */
static void fill_from_saved(struct report *report, const struct section *section, table *rows) {
    size_t index;
    json_t *saved;
    json_array_foreach (json_object_get(report->saved, section->key), index, saved) {
        struct row *row = arena_allocate(&report->build.arena, sizeof *row);
        *row = (struct row){.name = text_at(saved, "name"),
                            .total_ns = count_at(saved, "total_ns"),
                            .subject = saved};
        VECTOR_PUSH(rows, row);
    }
}

/* Keeps the costliest, in their order. */
static void cut_sequence(table *rows, size_t top) {
    table by_cost = {0};
    VECTOR_FOR_EACH (row, rows)
        VECTOR_PUSH(&by_cost, *row);
    table_sort(&by_cost);
    uint64_t least_ns = by_cost.items[top - 1]->total_ns;
    size_t ties = 0;
    for (size_t i = 0; i < top; i++)
        ties += by_cost.items[i]->total_ns == least_ns;
    size_t kept = 0;
    VECTOR_FOR_EACH (row, rows) {
        bool is_tie = (*row)->total_ns == least_ns && ties > 0;
        ties -= is_tie;
        if ((*row)->total_ns > least_ns || is_tie)
            rows->items[kept++] = *row;
    }
    free(by_cost.items);
}

size_t report_rows(struct report *report, const struct section *section, size_t top,
                   void (*visit)(void *context, json_t *row), void *context) {
    table rows = {0};
    if (report->saved)
        fill_from_saved(report, section, &rows);
    else if (section->fill)
        section->fill(report, &rows);
    else
        table_append(&rows, &report->analysis.names.of[section->kind]);
    size_t matching = 0;
    VECTOR_FOR_EACH (row, &rows) {
        /* A source file that only defines a template has a name, but is no header. */
        if (((*row)->count || report->saved || section->fill) &&
            passes_filter(report, (*row)->name))
            rows.items[matching++] = *row;
    }
    rows.count = matching;
    size_t shown = top && top < matching ? top : matching;
    if (section->is_sequence && shown < matching)
        cut_sequence(&rows, shown);
    else if (!section->is_sequence && !section->is_ranked && !report->saved)
        table_keep_top(&rows, top);

    for (size_t i = 0; i < shown; i++) {
        const struct row *row = rows.items[i];
        json_t *object = report->saved ? json_incref((json_t *)row->subject) : must(json_object());
        if (!report->saved) {
            json_object_set_new_nocheck(object, "name", json_string_nocheck(row->name));
            section->describe(object, row);
        }
        report->visited = row;
        visit(context, object);
        json_decref(object);
    }
    free(rows.items);
    return matching - shown + report->analysis.names.unlisted[section->kind] +
           count_at(json_object_get(report->saved, "left_out"), section->key);
}

static void append_row(void *array, json_t *row) {
    json_array_append(array, row);
}

json_t *report_row_array(struct report *report, const struct section *section, size_t top,
                         size_t *left_out) {
    json_t *array = must(json_array());
    *left_out = report_rows(report, section, top, append_row, array);
    return array;
}
