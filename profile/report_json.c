/* A row to a line, and one at a time, so that a large report takes little memory. */
#include "profile/report.h"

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
    json_dumpf(value, file, JSON_INDENT(2));
    json_decref(value);
}

void report_write_json(FILE *file, struct report *report) {
    fprintf(file, "{\n\"version\": %d", REPORT_VERSION);
    write_member(file, "build", report_build(report));
    for (const struct section *section = sections; section < sections + section_count; section++) {
        if (!report_shows(report, section))
            continue;
        struct list list = {file, false};
        fprintf(file, ",\n\"%s\": [", section->key);
        report_rows(report, section, report->top, write_row, &list);
        fputs(list.has_rows ? "\n]" : "]", file);
    }
    write_member(file, "warnings", report_warnings(report));
    fputs("\n}\n", file);
}
