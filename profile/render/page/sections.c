#include "profile/render/page/sections.h"

#include "profile/util/json_values.h"

/* Each section has about this much of the page before it is compressed, and more in a large build.
 */
#define LEAST_BYTES 150000
#define BYTES_FOR_UNIT 400
#define MOST_BYTES 3000000

const char *const page_column_types[] = {[COLUMN_TEXT] = "text",
                                         [COLUMN_COUNT] = "count",
                                         [COLUMN_TIME] = "time",
                                         [COLUMN_BYTES] = "bytes"};

struct filling {
    struct report *report;
    struct page_subjects *subjects;
    const struct section *section;
    json_t *rows;
    size_t room; /* In bytes. */
    size_t dropped;
};

static void add_row(void *context, json_t *object) {
    struct filling *self = context;
    if (!self->room) {
        self->dropped++;
        return;
    }
    /* A name's own view has these, and more. */
    json_object_del(object, "chains");
    size_t size = json_dumpb(object, NULL, 0, JSON_COMPACT);
    self->room -= size < self->room ? size : self->room;
    json_array_append(self->rows, object);
    if (self->report->saved) {
        json_object_del(object, "subject");
        return;
    }
    const struct name *name =
        page_subjects_of_row(self->report, self->section, self->report->visited);
    name = page_subjects_stand_in(self->subjects, name);
    if (name)
        json_object_set_new(object, "subject",
                            json_integer(page_subjects_number(self->subjects, name)));
    /* The subject has it. */
    if (name && name->kind != COST_UNIT && strcmp(name->row.name, text_at(object, "name")) == 0)
        json_object_del(object, "name");
}

static json_t *describe(struct filling *self) {
    const struct section *section = self->section;
    json_t *columns = must(json_array());
    for (const struct column *column = section->columns; column->key && !column->is_csv_only;
         column++)
        json_array_append_new(columns,
                              json_pack("{ss ss ss}", "key", column->key, "heading",
                                        column->heading, "type", page_column_types[column->type]));
    size_t left_out = report_rows(self->report, section, self->report->top, add_row, self);
    left_out += self->dropped;
    json_t *build = report_build(self->report);
    AUTO_FREE char *legend = report_legend(section, build);
    json_decref(build);
    return must(json_pack("{ss ss ss so so sI}", "key", section->key, "title", section->title,
                          "legend", legend, "columns", columns, "rows", self->rows, "leftOut",
                          (json_int_t)left_out));
}

json_t *page_sections_make(struct report *report, struct page_subjects *subjects, bool has_top) {
    size_t units = report->saved ? json_array_size(json_object_get(report->saved, "units"))
                                 : report->build.units.count;
    size_t room = LEAST_BYTES + BYTES_FOR_UNIT * units;
    room = has_top ? SIZE_MAX : room < MOST_BYTES ? room : MOST_BYTES;
    json_t *shown = must(json_array());
    for (const struct section *section = sections; section < sections + section_count; section++) {
        if (report_shows(report, section))
            json_array_append_new(shown, describe(&(struct filling){report, subjects, section,
                                                                    must(json_array()), room, 0}));
    }
    return shown;
}
