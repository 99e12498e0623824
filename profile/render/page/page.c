#include "profile/render/page/page.h"

#include "profile/query/why.h"
#include "profile/render/page/details.h"
#include "profile/rules/manual.h"
#include "profile/util/embed.h"
#include "profile/util/json_values.h"

#define PAGE "profile/render/page/"
/* Each section has about this much of the page, and that of the units six times as much. */
#define SECTION_BYTES 200000
#define ROWS_WITH_SOURCES 200

EMBED(page_markup, PAGE "page.html");
EMBED(page_style, PAGE "page.css");
EMBED(page_format, PAGE "format.js");
EMBED(page_address, PAGE "address.js");
EMBED(page_names, PAGE "names.js");
EMBED(page_chart, PAGE "chart.js");
EMBED(page_memory, PAGE "memory.js");
EMBED(page_timeline, PAGE "timeline.js");
EMBED(page_flame, PAGE "flame.js");
EMBED(page_overview, PAGE "overview.js");
EMBED(page_tables, PAGE "tables.js");
EMBED(page_subject, PAGE "subject.js");
EMBED(page_map, PAGE "map.js");
EMBED(page_story, PAGE "story.js");
EMBED(page_main, PAGE "main.js");

static void visit_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct page *page = context;
    flames_add_unit(&page->flames, summary, unit);
    page_timeline_add_unit(&page->timeline, unit);
}

void page_init(struct page *page, struct report *report) {
    flames_init(&page->flames);
    report->visitor = (struct unit_visitor){visit_unit, page};
}

void page_free(struct page *page) {
    flames_free(&page->flames);
    page_timeline_free(&page->timeline);
}

/* Returns how many it dropped. */
static size_t fit_rows(json_t *rows, size_t budget) {
    size_t kept = 0;
    for (size_t size = 0; kept < json_array_size(rows) && size < budget; kept++) {
        /* A name's own view has these, and more. */
        json_object_del(json_array_get(rows, kept), "chains");
        size += json_dumpb(json_array_get(rows, kept), NULL, 0, JSON_COMPACT);
    }
    size_t dropped = json_array_size(rows) - kept;
    while (json_array_size(rows) > kept)
        json_array_remove(rows, json_array_size(rows) - 1);
    return dropped;
}

static json_t *describe_section(struct report *report, const struct page *page,
                                const struct section *section) {
    static const char *const types[] = {[COLUMN_TEXT] = "text",
                                        [COLUMN_COUNT] = "count",
                                        [COLUMN_TIME] = "time",
                                        [COLUMN_BYTES] = "bytes"};
    json_t *columns = json_array();
    for (const struct column *column = section->columns; column->key && !column->is_csv_only;
         column++)
        json_array_append_new(columns, json_pack("{ss ss ss}", "key", column->key, "heading",
                                                 column->heading, "type", types[column->type]));
    size_t left_out;
    json_t *rows = report_row_array(report, section, report->top, &left_out);
    left_out += page->has_top
                    ? 0
                    : fit_rows(rows, strcmp(section->key, "units") == 0 ? 6 * SECTION_BYTES
                                                                        : SECTION_BYTES);
    json_t *build = report_build(report);
    AUTO_FREE char *legend = report_legend(section, build);
    json_decref(build);
    return must(json_pack("{ss ss ss so so sI}", "key", section->key, "title", section->title,
                          "legend", legend, "columns", columns, "rows", rows, "leftOut",
                          (json_int_t)left_out));
}

static json_t *gather_sources(const json_t *build, const json_t *shown) {
    json_t *sources = must(json_object());
    for (size_t i = 0; i < json_array_size(shown); i++) {
        const json_t *rows = json_object_get(json_array_get(shown, i), "rows");
        for (size_t row = 0; row < json_array_size(rows) && row < ROWS_WITH_SOURCES; row++)
            page_details_add_source(sources, text_at(build, "folder"), json_array_get(rows, row));
    }
    return sources;
}

/* Those of the findings that are shown. */
static json_t *gather_manual(const json_t *shown) {
    json_t *pages = must(json_object());
    for (size_t i = 0; i < json_array_size(shown); i++) {
        const json_t *rows = json_object_get(json_array_get(shown, i), "rows");
        for (size_t row = 0; json_object_get(json_array_get(rows, row), "rule"); row++) {
            const char *rule = text_at(json_array_get(rows, row), "rule");
            AUTO_FREE char *text = manual_page(rule);
            if (text)
                json_object_set_new(pages, rule, json_string(text));
        }
    }
    return pages;
}

static json_t *gather_data(struct report *report, struct page *page) {
    json_t *shown = must(json_array());
    for (const struct section *section = sections; section < sections + section_count; section++) {
        if (report_shows(report, section))
            json_array_append_new(shown, describe_section(report, page, section));
    }
    json_t *tables = must(json_array());
    for (const struct why_table *list = why_tables; list->key; list++)
        json_array_append_new(tables, json_pack("[sss]", list->key, list->title, list->heading));
    json_t *build = report_build(report);
    const char *filter = report->filter ? report->filter : text_at(report->saved, "filter");
    json_t *data = must(json_pack(
        "{so so so so so so so so so* sb ss ss}", "manual", gather_manual(shown), "build", build,
        "warnings", report_warnings(report), "sections", shown, "timeline",
        page_timeline_make(&page->timeline, report), "flames", flames_make(&page->flames, report),
        "commands", page_details_commands(report), "whyTables", tables, "sources",
        page->has_sources ? gather_sources(build, shown) : NULL, "isSaved", report->saved != NULL,
        "filter", arena_text(&report->build.arena, filter, strlen(filter)), "only",
        report->only ? report->only->title : ""));
    json_object_set_new(data, "answers", page_details_answers(report));
    return data;
}

/* In JSON a `<` can stand only in a string. Escaped, it cannot end the script that holds it. */
static int write_escaped(const char *bytes, size_t size, void *file) {
    for (const char *end = bytes + size, *stop; bytes < end; bytes = stop + 1) {
        stop = memchr(bytes, '<', (size_t)(end - bytes));
        fwrite(bytes, 1, (size_t)((stop ? stop : end) - bytes), file);
        if (!stop)
            break;
        fputs("\\u003c", file);
    }
    return 0;
}

/* Writes the markup as far as `slot`, and returns what follows it. */
static const char *write_until(FILE *file, const char *markup, const char *slot) {
    const char *found = strstr(markup, slot);
    fwrite(markup, 1, (size_t)(found - markup), file);
    return found + strlen(slot);
}

/* Takes the data. */
static void write_page(FILE *file, json_t *data) {
    const char *rest = write_until(file, page_markup, "/* style */");
    fputs(page_style, file);
    rest = write_until(file, rest, "/* data */");
    json_dump_callback(data, write_escaped, file, JSON_COMPACT);
    json_decref(data);
    rest = write_until(file, rest, "/* scripts */");
    const char *parts[] = {page_format,   page_address, page_names,    page_chart,  page_memory,
                           page_timeline, page_flame,   page_overview, page_tables, page_subject,
                           page_map,      page_story,   page_main,     rest};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        fputs(parts[i], file);
}

void page_write_report(FILE *file, struct report *report, struct page *page) {
    write_page(file, gather_data(report, page));
}

void page_write_story(FILE *file, const struct story *story) {
    write_page(file, must(json_pack("{s{ss sO}}", "story", "title", story->title, "blocks",
                                    story->blocks)));
}
