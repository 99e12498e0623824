#include "profile/report.h"

#include "profile/load.h"

char *report_load(struct report *report, const char *path, void (*progress)(size_t, size_t)) {
    return load_profile(path, &(struct load_options){.progress = progress}, &report->build);
}

void report_free(struct report *report) {
    build_free(&report->build);
}

json_t *report_build(struct report *report) {
    const struct build *build = &report->build;
    return must(json_pack("{sI sI sI}", "wall_ns", (json_int_t)build->wall_ns, "cpu_ns",
                          (json_int_t)build->cpu_ns, "processes",
                          (json_int_t)build->processes.count));
}

json_t *report_warnings(const struct report *report) {
    json_t *warnings = json_array();
    for (size_t i = 0; i < report->build.warnings.values.count; i++) {
        AUTO_FREE char *warning = build_warning(&report->build, i);
        json_array_append_new(warnings, json_string(warning));
    }
    return must(warnings);
}

bool report_shows(const struct report *report, const struct section *section) {
    return report->only ? report->only == section : !section->on_request;
}

size_t report_rows(struct report *report, const struct section *section,
                   void (*visit)(void *context, json_t *row), void *context) {
    table rows = {0};
    section->fill(report, &rows);
    size_t shown = report->top && report->top < rows.count ? report->top : rows.count;
    for (size_t i = 0; i < shown; i++) {
        json_t *row = must(section->describe(report, rows.items[i]));
        visit(context, row);
        json_decref(row);
    }
    free(rows.items);
    return rows.count - shown;
}
