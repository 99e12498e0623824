#include "profile/report/html.h"

#include "profile/util/embed.h"

#define PAGE "profile/report/page/"

EMBED(page_markup, PAGE "page.html");
EMBED(page_style, PAGE "page.css");
EMBED(page_format, PAGE "format.js");
EMBED(page_chart, PAGE "chart.js");
EMBED(page_tables, PAGE "tables.js");
EMBED(page_main, PAGE "main.js");

static json_t *describe_section(struct report *report, const struct section *section) {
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
    json_t *build = report_build(report);
    AUTO_FREE char *legend = report_legend(section, build);
    json_decref(build);
    return must(json_pack("{ss ss ss so so sI}", "key", section->key, "title", section->title,
                          "legend", legend, "columns", columns, "rows", rows, "leftOut",
                          (json_int_t)left_out));
}

static json_t *gather_data(struct report *report, struct charts *charts) {
    json_t *shown = json_array();
    for (const struct section *section = sections; section < sections + section_count; section++) {
        if (report_shows(report, section))
            json_array_append_new(shown, describe_section(report, section));
    }
    return must(json_pack(
        "{so so so so s{so so so}}", "build", report_build(report), "warnings",
        report_warnings(report), "sections", shown, "timeline", charts_timeline(charts, report),
        "flames", "Scopes", charts_scopes(charts, report), "Headers",
        charts_costs(report, COST_HEADER), "Templates", charts_costs(report, COST_TEMPLATE_SET)));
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

void report_write_html(FILE *file, struct report *report, struct charts *charts) {
    const char *rest = write_until(file, page_markup, "/* style */");
    fputs(page_style, file);
    rest = write_until(file, rest, "/* data */");
    json_t *data = gather_data(report, charts);
    json_dump_callback(data, write_escaped, file, JSON_COMPACT);
    json_decref(data);
    rest = write_until(file, rest, "/* scripts */");
    fprintf(file, "%s%s%s%s%s", page_format, page_chart, page_tables, page_main, rest);
}

void html_begin_plain_page(FILE *file, const char *title) {
    write_until(file, page_markup, "<title>");
    fprintf(
        file,
        "<title>ccprof "
        "%s</title>\n<style>%s</style>\n<script>document.documentElement.classList.toggle("
        "'dark', matchMedia('(prefers-color-scheme: dark)').matches)</script>\n</head>\n<body>\n"
        "<h1><span class='brand'>ccprof</span> %s</h1>\n",
        title, page_style, title);
}
