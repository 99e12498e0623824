/* The report as one table (RFC 4180). Its first column names each row's section, and the others are
 * those of all the sections shown. */
#include "profile/render/report_formats.h"
#include "profile/util/json_values.h"
#include "profile/util/utf8.h"

#include <inttypes.h>

struct writer {
    FILE *file;
    const struct section *section;
    VECTOR(const struct column *) columns;
};

static void write_text(FILE *file, const char *text) {
    fputc('"', file);
    /* A spreadsheet would run these as a formula. */
    if (text[0] && strchr("=+-@", text[strspn(text, " ")]) && text[strspn(text, " ")])
        fputc('\'', file);
    for (;; text++) {
        size_t size = strcspn(text, "\"");
        utf8_write_inert(file, text, size);
        text += size;
        if (!*text)
            break;
        fputs("\"\"", file);
    }
    fputc('"', file);
}

static void write_row(void *context, json_t *row) {
    const struct writer *writer = context;
    fputs(writer->section->key, writer->file);
    VECTOR_FOR_EACH (item, &writer->columns) {
        const struct column *column = *item;
        fputc(',', writer->file);
        if (json_object_get(row, column->key) && column->type == COLUMN_TEXT)
            write_text(writer->file, text_at(row, column->key));
        else if (json_object_get(row, column->key))
            fprintf(writer->file, "%" PRIu64, count_at(row, column->key));
    }
    fputs("\r\n", writer->file);
}

static void add_column(struct writer *writer, const struct column *column) {
    VECTOR_FOR_EACH (known, &writer->columns) {
        if (strcmp((*known)->key, column->key) == 0)
            return;
    }
    VECTOR_PUSH(&writer->columns, column);
    fprintf(writer->file, ",%s", column->key);
}

static void write_outcome(struct writer *writer, const struct report *report) {
    json_t *build = report_build(report);
    json_t *row = must(json_pack("{ss ss}", "name", text_at(build, "outcome"), "status",
                                 text_at(build, "status")));
    writer->section = &(struct section){.key = "build"};
    if (text_at(row, "name")[0])
        write_row(writer, row);
    writer->section = NULL;
    json_decref(row);
    json_decref(build);
}

void report_write_csv(FILE *file, struct report *report) {
    struct writer writer = {.file = file};
    const struct section *end = sections + section_count;
    fputs("section", file);
    for (const struct section *section = sections; section < end; section++) {
        for (const struct column *column = section->columns;
             report_shows(report, section) && column->key; column++)
            add_column(&writer, column);
    }
    fputs("\r\n", file);
    write_outcome(&writer, report);
    for (writer.section = sections; writer.section < end; writer.section++) {
        if (report_shows(report, writer.section))
            report_rows(report, writer.section, report->top, write_row, &writer);
    }
    free(writer.columns.items);
}
