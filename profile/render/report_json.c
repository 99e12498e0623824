/* A row to a line, and one at a time, so that a large report takes little memory. */
#include "profile/read/baseline_json.h"
#include "profile/read/saved_secrets.h"
#include "profile/render/report_formats.h"
#include "profile/util/json_values.h"
#include "profile/util/utf8.h"

struct list {
    FILE *file;
    bool has_rows;
};

static void write_row(void *context, json_t *row) {
    struct list *list = context;
    fputs(list->has_rows ? ",\n  " : "\n  ", list->file);
    json_dumpf(row, list->file, JSON_ENCODE_ANY);
    list->has_rows = true;
}

static void write_member(FILE *file, const char *key, json_t *value) {
    fprintf(file, ",\n\"%s\": ", key);
    json_dumpf(value, file, JSON_INDENT(2) | JSON_ENCODE_ANY);
    json_decref(value);
}

void report_write_json(FILE *file, struct report *report) {
    fprintf(file, "{\n\"version\": %d", REPORT_VERSION);
    write_member(file, "build", report_build(report));
    json_t *left_out = json_object();
    for (const struct section *section = sections; section < sections + section_count; section++) {
        if (!report_shows(report, section))
            continue;
        struct list list = {file, false};
        fprintf(file, ",\n\"%s\": [", section->key);
        size_t cut = report_rows(report, section, report->top, write_row, &list);
        if (cut)
            json_object_set_new(left_out, section->key, json_integer((json_int_t)cut));
        fputs(list.has_rows ? "\n]" : "]", file);
    }
    /* Whoever reads this later must know that it is not the whole. */
    if (json_object_size(left_out))
        write_member(file, "left_out", json_incref(left_out));
    json_decref(left_out);
    const char *filter = report->filter ? report->filter : text_at(report->saved, "filter");
    if (filter[0] && utf8_is_text(filter, strlen(filter)))
        write_member(file, "filter", json_string(filter));
    write_member(file, "warnings", report_warnings(report));
    json_t *saved = report->saved && report->saved_baseline.text
                        ? saved_secrets_hide(BASELINE_KEY, json_slice_parse(report->saved_baseline))
                        : NULL;
    if (saved) {
        write_member(file, BASELINE_KEY, saved);
    } else if (report->wants_baseline && (!report->saved || report->baseline.units.count)) {
        fputs(",\n\"" BASELINE_KEY "\": ", file);
        baseline_json_write(file, &report->baseline);
    }
    fputs("\n}\n", file);
}
