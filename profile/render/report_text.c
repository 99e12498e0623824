/* The report for a terminal. */
#include "profile/render/memory_text.h"
#include "profile/render/report_formats.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/shell.h"

#include <ctype.h>
#include <inttypes.h>

/* Chains are shown under this many headers, unless the section stands alone. */
#define HEADERS_WITH_CHAINS 5
#define OPEN_SCOPES_SHOWN 12
/* A brief report fits on a screen or two. */
#define BRIEF_ROWS 5
#define BRIEF_TABLES 2

static struct quantity time_at(const json_t *object, const char *key) {
    return quantity_time(count_at(object, key));
}

static void write_overview(const struct terminal *terminal, const json_t *build) {
    uint64_t compiles = count_at(build, "compiles");
    uint64_t links = count_at(build, "links");
    uint64_t unit_ns = count_at(build, "unit_ns");
    const char *outcome = text_at(build, "outcome");
    if (outcome[0])
        terminal_paragraph(terminal, "", INK_ALERT, "%c%s. These figures are of the part that ran.",
                           toupper((unsigned char)outcome[0]), outcome + 1);
    if (strcmp(text_at(build, "source"), "time-trace") == 0)
        terminal_paragraph(terminal, "", INK_STRONG, "%s trace%s from clang's -ftime-trace",
                           quantity_count(compiles).text, plural(compiles));
    else
        terminal_paragraph(
            terminal, "", INK_STRONG,
            "The build took %s, and %s of CPU time: %s compile%s and %s link%s, in %s process%s",
            time_at(build, "wall_ns").text, time_at(build, "cpu_ns").text,
            quantity_count(compiles).text, plural(compiles), quantity_count(links).text,
            plural(links), quantity_count(count_at(build, "processes")).text,
            count_at(build, "processes") == 1 ? "" : "es");
    uint64_t failures = count_at(build, "failures");
    if (failures)
        terminal_paragraph(terminal, "", INK_ALERT, "%s unit%s did not succeed.",
                           quantity_count(failures).text, plural(failures));
    if (compiles + links == 0)
        terminal_paragraph(terminal, "", INK_PLAIN, "No compiler ran in this recording.");
    if (unit_ns == 0)
        return;
    static const char *const parts[][2] = {
        {"frontend_ns", "front end"}, {"backend_ns", "back end"}, {"link_ns", "links"}};
    char *split = xstrdup("");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        uint64_t ns = count_at(build, parts[i][0]);
        if (ns)
            split =
                reconcat(split, split, split[0] ? ", " : ": ", parts[i][1], " ",
                         quantity_time(ns).text, " (", quantity_share(ns, unit_ns).text, ")", NULL);
    }
    terminal_paragraph(terminal, "", INK_PLAIN, "The units' times%s add up to %s%s.",
                       count_at(build, "crates") ? ", on all their threads," : "",
                       quantity_time(unit_ns).text, split);
    free(split);
    uint64_t waiting_ns = count_at(build, "waiting_ns");
    if (waiting_ns > unit_ns / 20)
        terminal_paragraph(terminal, "", INK_PLAIN,
                           "For %s of that they slept, or waited for something other than a core.",
                           quantity_share(waiting_ns, unit_ns).text);
    memory_text_overview(terminal, build);
}

/* `file:line: `, as editors expect; or nothing. The caller frees it. */
static char *place_of(const json_t *row) {
    const char *file = text_at(row, "file");
    return count_at(row, "line") ? text_format("%s:%" PRIu64 ": ", file, count_at(row, "line"))
                                 : xstrdup("");
}

static void write_findings(const struct terminal *terminal, const json_t *rows, uint64_t unit_ns) {
    size_t index;
    const json_t *row;
    uint64_t rest_ns = unit_ns;
    json_array_foreach (rows, index, row) {
        if (count_at(row, "of_ns") == unit_ns)
            rest_ns = time_less(rest_ns,
                                time_less(count_at(row, "total_ns"), count_at(row, "shared_ns")));
        AUTO_FREE char *number = text_format("%3zu. ", index + 1);
        AUTO_FREE char *place = place_of(row);
        terminal_paragraph(terminal, number, INK_PLAIN, "%s%s", place, text_at(row, "summary"));
        const char *rule = text_at(row, "rule");
        terminal_paragraph(terminal, "     ", INK_FAINT, "%s%s%s%s", text_at(row, "advice"),
                           rule[0] ? " [" : "", rule, rule[0] ? "]" : "");
    }
    if (rest_ns >= unit_ns / 20 && rest_ns)
        terminal_paragraph(terminal, "  ", INK_FAINT, "The other %s (%s) is in none of these.",
                           quantity_time(rest_ns).text, quantity_share(rest_ns, unit_ns).text);
}

static struct quantity figure_of(const json_t *row, const struct column *column) {
    uint64_t value = count_at(row, column->key);
    /* Nothing takes no time or no memory: a zero is something that was not seen. */
    if (value == 0 && strcmp(column->key, "start_ns") != 0)
        return (struct quantity){"-"};
    return column->type == COLUMN_TIME    ? quantity_time(value)
           : column->type == COLUMN_BYTES ? quantity_bytes(value)
                                          : quantity_count(value);
}

static void add_chains(struct terminal_table *lines, const json_t *row) {
    size_t index;
    const json_t *chain;
    json_array_foreach (json_object_get(row, "chains"), index, chain) {
        const char *through = text_at(chain, "through");
        uint64_t count = count_at(chain, "count");
        const char *unit = count == 1 ? path_last(text_at(chain, "unit")) : "";
        struct terminal_row *line =
            through[0]
                ? terminal_add_row(lines, INK_FAINT, "%sx through %s%s%s",
                                   quantity_count(count).text, unit, unit[0] ? " > " : "", through)
                : terminal_add_row(lines, INK_FAINT, "%sx directly%s%s", quantity_count(count).text,
                                   unit[0] ? " in " : "", unit);
        line->indent = 2;
    }
}

static void add_open_scopes(struct terminal_table *lines, const json_t *row, bool in_full) {
    const json_t *scopes = json_object_get(row, "open_scopes");
    size_t count = json_array_size(scopes);
    size_t first = !in_full && count > OPEN_SCOPES_SHOWN ? count - OPEN_SCOPES_SHOWN : 0;
    if (text_at(row, "open_header")[0])
        terminal_add_row(lines, INK_FAINT, "in %s", text_at(row, "open_header"))->indent = 2;
    if (first)
        terminal_add_row(lines, INK_FAINT, "(%zu outer scopes)", first)->indent = 2;
    for (size_t i = first; i < count; i++) {
        const json_t *scope = json_array_get(scopes, i);
        struct terminal_row *line = terminal_add_row(
            lines, INK_FAINT, "in %s %s", text_at(scope, "name"), text_at(scope, "detail"));
        line->figures[0] = time_at(scope, "wall_ns");
        line->indent = 2;
    }
    const json_t *frames = json_object_get(row, "native_stack");
    for (size_t i = json_array_size(frames); i-- > 0;)
        terminal_add_row(lines, INK_FAINT, "at %s", text_at(json_array_get(frames, i), "name"))
            ->indent = 2;
}

static void add_remarks(struct terminal_table *lines, const json_t *row) {
    uint64_t reused = count_at(row, "reused_codegen_units");
    if (reused)
        terminal_add_row(lines, INK_FAINT, "%s of its %s codegen units were reused",
                         quantity_count(reused).text,
                         quantity_count(reused + count_at(row, "redone_codegen_units")).text)
            ->indent = 2;
    /* In a clean build, that is so for all. */
    if (text_at(row, "reason")[0] &&
        !MATCHES(text_at(row, "reason"), "*output*was missing", "it is part of *"))
        terminal_add_row(lines, INK_FAINT, "%s%s", text_at(row, "reason"),
                         json_object_get(row, "output_is_same") ? "; it came out the same" : "")
            ->indent = 2;
    if (text_at(row, "needed_by")[0])
        terminal_add_row(lines, INK_FAINT, "for %s", text_at(row, "needed_by"))->indent = 2;
}

static const char *shown_name(const json_t *row) {
    return text_at(row, text_at(row, "command")[0]    ? "command"
                        : text_at(row, "spelling")[0] ? "spelling"
                        : text_at(row, "title")[0]    ? "title"
                                                      : "name");
}

/* `names` counts the rows of each name: units that share a source are told apart by output. */
static struct terminal_row *add_name(struct terminal_table *lines, const json_t *row,
                                     const struct map *names) {
    const char *status = text_at(row, "status");
    const char *name = shown_name(row);
    const size_t *namesakes = map_find(names, name);
    bool is_bad = status[0] && strcmp(status, "ok") != 0;
    const char *tag = is_bad                                      ? status
                      : json_object_get(row, "is_gap")            ? "between"
                      : text_at(row, "basis")[0]                  ? text_at(row, "basis")
                      : strcmp(text_at(row, "kind"), "link") == 0 ? "link"
                      : namesakes && *namesakes > 1               ? text_at(row, "output")
                                                                  : "";
    /* A function's name is long enough by itself. */
    AUTO_FREE char *place = place_of(json_object_get(row, "ir_instructions") ? NULL : row);
    return terminal_add_row(lines, is_bad ? INK_ALERT : INK_PLAIN, tag[0] ? "%s%s [%s]" : "%s%s%s",
                            place, name, tag);
}

static void write_table(const struct terminal *terminal, const struct section *section,
                        const json_t *rows, const struct report *report) {
    bool stands_alone = report->only != NULL;
    const struct column *figures[TERMINAL_MOST_FIGURES];
    const char *headings[TERMINAL_MOST_FIGURES + 1];
    struct terminal_table lines = {0};
    for (const struct column *column = section->columns + 1; column->key; column++) {
        if (!column->is_detail) {
            headings[lines.figure_count] = column->heading;
            figures[lines.figure_count++] = column;
        }
    }
    size_t figure_count = lines.figure_count;
    headings[figure_count] = section->columns[0].heading;
    terminal_add_headings(&lines, headings);

    size_t index;
    const json_t *row;
    struct map names = MAP_OF(size_t);
    json_array_foreach (rows, index, row)
        *(size_t *)map_get(&names, shown_name(row)) += strcmp(text_at(row, "kind"), "link") != 0;
    json_array_foreach (rows, index, row) {
        struct terminal_row *line = add_name(&lines, row, &names);
        for (size_t i = 0; i < figure_count; i++)
            line->figures[i] = figure_of(row, figures[i]);
        if (stands_alone || (!report->is_brief && index < HEADERS_WITH_CHAINS))
            add_chains(&lines, row);
        add_open_scopes(&lines, row, stands_alone);
        add_remarks(&lines, row);
        memory_text_remarks(&lines, row);
    }
    terminal_print_table(terminal, &lines);
    map_free(&names);
}

static void write_idleness(const struct terminal *terminal, const json_t *build) {
    uint64_t cores = count_at(build, "cores");
    if (cores > 1)
        terminal_paragraph(
            terminal, "  ", INK_PLAIN,
            "Not all of the %s cores had work for %s of the %s; in all, %s of their time was idle.",
            quantity_count(cores).text, time_at(build, "underused_ns").text,
            time_at(build, "wall_ns").text,
            quantity_share(count_at(build, "idle_core_ns") / cores, count_at(build, "wall_ns"))
                .text);
    AUTO_FREE char *list = NULL;
    uint64_t last_ns = UINT64_MAX;
    for (unsigned i = 0; i < FORECAST_COUNT; i++) {
        AUTO_FREE char *count = text_format("%u", 1U << i);
        uint64_t ns = count_at(json_object_get(build, "wall_ns_by_cores"), count);
        if (ns && ns < last_ns - last_ns / 20)
            list = reconcat(list, list ? list : "", list ? ", " : "",
                            quantity_time(last_ns = ns).text, " on ", count, NULL);
    }
    if (list)
        terminal_paragraph(terminal, "  ", INK_PLAIN,
                           "By the number of cores, it would take %s; more would add little.",
                           list);
}

/* Returns whether the section had any rows. */
static bool write_section(const struct terminal *terminal, struct report *report,
                          const struct section *section, const json_t *build) {
    size_t left_out;
    bool is_cut = report->is_brief && !section->is_ranked;
    json_t *rows = report_row_array(report, section, is_cut ? BRIEF_ROWS : report->top, &left_out);
    bool has_rows = json_array_size(rows) > 0;
    if (has_rows) {
        terminal_title(terminal, section->title);
        AUTO_FREE char *legend = report_legend(section, build);
        if (!is_cut)
            terminal_paragraph(terminal, "  ", INK_FAINT, "%s", legend);
        if (json_object_get(json_array_get(rows, 0), "advice"))
            write_findings(terminal, rows,
                           report->filter || left_out ? 0 : count_at(build, "unit_ns"));
        else
            write_table(terminal, section, rows, report);
        if (left_out)
            terminal_paragraph(terminal, "  ", INK_FAINT, "and %s more (--section %s --top 0)",
                               quantity_count(left_out).text, section->key);
        if (section->is_sequence)
            write_idleness(terminal, build);
    }
    json_decref(rows);
    return has_rows;
}

static uint64_t time_of_first_rows(struct report *report, const struct section *section) {
    size_t left_out;
    json_t *rows = report_row_array(report, section, BRIEF_ROWS, &left_out);
    uint64_t ns = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        ns += count_at(json_array_get(rows, i), "total_ns");
    json_decref(rows);
    return ns;
}

/* A brief report has the findings, the units, what an option of `record` asked for, and the tables
 * of causes whose first rows cost the most. The caller frees it. */
static bool *choose_sections(struct report *report) {
    bool *is_chosen = xcalloc(section_count, sizeof *is_chosen);
    AUTO_FREE uint64_t *times_ns = xcalloc(section_count, sizeof *times_ns);
    for (size_t i = 0; i < section_count; i++) {
        const struct section *section = &sections[i];
        bool is_essential = section->is_of_counts || section->option || section->is_essential;
        is_chosen[i] = report_shows(report, section) && (!report->is_brief || is_essential);
        if (report->is_brief && section->names_causes && report_shows(report, section))
            times_ns[i] = time_of_first_rows(report, section);
    }
    for (int table_count = 0; report->is_brief && table_count < BRIEF_TABLES; table_count++) {
        size_t costliest = 0;
        for (size_t i = 0; i < section_count; i++)
            costliest = times_ns[i] > times_ns[costliest] ? i : costliest;
        is_chosen[costliest] |= times_ns[costliest] > 0;
        times_ns[costliest] = 0;
    }
    return is_chosen;
}

/* The caller frees it. */
static char *command_for(const struct report *report, const char *command, const char *options) {
    const char *profile = report->saved ? report->path : report->build.path;
    AUTO_FREE char *path = profile ? shell_quote(profile) : NULL;
    return text_format("`ccprof %s%s%s%s`", command, path ? " " : "", path ? path : "", options);
}

static void write_next_steps(const struct terminal *terminal, const struct report *report,
                             const json_t *build) {
    AUTO_FREE char *all = command_for(report, "report", " --top 10");
    AUTO_FREE char *page = command_for(report, "report", " -o report.html");
    AUTO_FREE char *why = command_for(report, "why NAME", "");
    AUTO_FREE char *tune = command_for(report, "tune", "");
    if (report->is_brief)
        terminal_paragraph(terminal, "", INK_FAINT,
                           "%s shows every table, and %s makes a page of them.", all, page);
    if (report->saved || !count_at(build, "frontend_ns"))
        return;
    terminal_paragraph(terminal, "", INK_FAINT,
                       "%s explains one %s, and `ccprof explain RULE` one kind of finding.", why,
                       count_at(build, "crates") ? "crate, macro, item or function"
                                                 : "header, template or function");
    if (!report->build.is_from_time_traces)
        terminal_paragraph(terminal, "", INK_FAINT, "%s tries fixes, and proves them.", tune);
}

static const char *why_no_rows(struct report *report) {
    if (report->filter)
        return "No row matches the filter.";
    if (report->saved && !report->only)
        return "This file has no rows; a baseline alone is for `ccprof diff`.";
    if (report->only && report->only->is_of_counts && !report->counts.was_counted)
        return "There are no counts: record with --count.";
    return report->only && report->only->option
               ? say(&report->build.arena, "There are no %s: record with %s.", report->only->key,
                     report->only->option)
               : "There are no such rows.";
}

void report_write_text(const struct terminal *terminal, struct report *report) {
    json_t *build = report_build(report);
    write_overview(terminal, build);
    AUTO_FREE bool *is_chosen = choose_sections(report);
    bool has_rows = false;
    /* Whoever counts wants the counts first. */
    for (int of_counts = 1; of_counts >= 0; of_counts--) {
        for (const struct section *section = sections; section < sections + section_count;
             section++) {
            if (section->is_of_counts == of_counts && is_chosen[section - sections])
                has_rows |= write_section(terminal, report, section, build);
        }
    }
    fputc('\n', terminal->file);
    if (!has_rows)
        terminal_paragraph(terminal, "", INK_PLAIN, "%s", why_no_rows(report));
    else if (!report->only)
        write_next_steps(terminal, report, build);
    json_decref(build);
}
