#include "profile/diff/verdict_formats.h"

#include "profile/diff/figures.h"
#include "profile/diff/repository.h"
#include "profile/diff/row_changes.h"
#include "profile/diff/verdict_words.h"
#include "profile/report/html_parts.h"
#include "profile/report/report.h"
#include "profile/util/markup.h"
#include "profile/util/words.h"

#define MOST_FAILURES_SHOWN 10

/* Every name in a sentence is inert and between backquotes, so Markdown needs no more escapes. */
struct style {
    void (*headline)(const struct terminal *terminal, const char *text);
    void (*title)(const struct terminal *terminal, const char *text);
    void (*paragraph)(const struct terminal *terminal, enum ink ink, const char *text);
    void (*bullet)(const struct terminal *terminal, enum ink ink, const char *text);
    void (*cause)(const struct terminal *terminal, size_t number, const char *cost,
                  const char *summary, const char *more);
    bool has_links;
    void (*rows)(const struct terminal *terminal, const json_t *rows, size_t count);
};

static const char *lead_of(struct arena *arena, const struct style *style, const json_t *verdict,
                           const json_t *cause) {
    const char *place = verdict_place(arena, cause);
    const char *address = place && style->has_links ? repository_link(arena, verdict, cause) : NULL;
    return address ? say(arena, "[%s](%s): ", place, address)
           : place ? say(arena, "%s: ", place)
                   : "";
}

static void write_causes(const struct terminal *terminal, const struct style *style,
                         const json_t *verdict, size_t top, bool slower) {
    struct arena arena = {0};
    size_t count = 0;
    size_t index;
    const json_t *cause;
    json_array_foreach (json_object_get(verdict, "causes"), index, cause) {
        if ((number_at(cause, "delta_ns") > 0) != slower || (++count > top && top))
            continue;
        if (count == 1)
            style->title(terminal, slower ? "Slower" : "Faster");
        const char *advice = report_text(cause, "advice");
        style->cause(terminal, count, verdict_cost(&arena, cause, "percent", "delta_ns"),
                     say(&arena, "%s%s", lead_of(&arena, style, verdict, cause),
                         verdict_cause(&arena, cause)),
                     advice);
    }
    if (top && count > top)
        style->paragraph(terminal, INK_FAINT,
                         say(&arena, "There are %zu more (`--top 0`).", count - top));
    arena_free(&arena);
}

static void write_objections(const struct terminal *terminal, const struct style *style,
                             struct arena *arena, enum ink ink, const char *lead,
                             const json_t *sentences) {
    size_t count = json_array_size(sentences);
    for (size_t i = 0; i < count && i < MOST_FAILURES_SHOWN; i++)
        style->bullet(terminal, ink,
                      say(arena, "%s: %s", lead, json_string_value(json_array_get(sentences, i))));
    if (count > MOST_FAILURES_SHOWN)
        style->bullet(terminal, INK_PLAIN,
                      say(arena, "%s for %zu more units.", lead, count - MOST_FAILURES_SHOWN));
}

static void write_gates(const struct terminal *terminal, const struct style *style,
                        const json_t *verdict, struct arena *arena) {
    size_t index;
    const json_t *gate;
    json_array_foreach (json_object_get(verdict, "gates"), index, gate) {
        const json_t *failures = json_object_get(gate, "failures");
        const json_t *doubts = json_object_get(gate, "undecided");
        const char *name =
            say(arena, "`--%s %g`", report_text(gate, "name"), number_at(gate, "limit_percent"));
        if (json_array_size(failures) + json_array_size(doubts) == 0)
            style->bullet(terminal, INK_PLAIN, say(arena, "Passed %s.", name));
        write_objections(terminal, style, arena, INK_ALERT, say(arena, "Failed %s", name),
                         failures);
        write_objections(terminal, style, arena, INK_PLAIN,
                         say(arena, "ccprof cannot tell if it passes %s", name), doubts);
    }
    if (json_is_false(json_object_get(verdict, "conclusive")))
        style->bullet(terminal,
                      json_is_true(json_object_get(verdict, "passed")) ? INK_PLAIN : INK_ALERT,
                      verdict_way_out(arena, verdict));
}

static const char *side_of(struct arena *arena, const json_t *verdict, const char *key) {
    const json_t *side = json_object_get(verdict, key);
    uint64_t builds = report_number(side, "builds");
    return say(
        arena, "%s in %s unit%s%s", quantity_time(report_number(side, "cpu_ns")).text,
        quantity_count(report_number(side, "units")).text, plural(report_number(side, "units")),
        builds > 1 ? say(arena, " (the mean of %s builds)", quantity_count(builds).text) : "");
}

static void write_section(const struct terminal *terminal, const struct style *style,
                          const json_t *verdict, size_t top, struct arena *arena) {
    const json_t *rows = json_object_get(verdict, report_text(verdict, "section"));
    size_t count = json_array_size(rows);
    style->paragraph(terminal, INK_FAINT, row_changes_legend(arena, verdict));
    style->rows(terminal, rows, top && top < count ? top : count);
    if (top && top < count)
        style->paragraph(terminal, INK_FAINT,
                         say(arena, "There are %zu more (`--top 0`).", count - top));
}

static void write_in(const struct terminal *terminal, const struct style *style,
                     const json_t *verdict, size_t top) {
    struct arena arena = {0};
    style->headline(terminal, verdict_headline(&arena, verdict));
    write_gates(terminal, style, verdict, &arena);
    bool has_improved = number_at(verdict, "delta_ns") < 0;
    if (style->rows && json_object_get(verdict, "section")) {
        write_section(terminal, style, verdict, top, &arena);
    } else {
        write_causes(terminal, style, verdict, top, !has_improved);
        write_causes(terminal, style, verdict, top, has_improved);
    }
    size_t index;
    const json_t *note;
    json_array_foreach (json_object_get(verdict, "notes"), index, note) {
        if (index == 0)
            style->title(terminal, "Also");
        style->bullet(terminal, INK_PLAIN, json_string_value(note));
    }
    bool has_sum = number_at(verdict, "whole_build_ns") != 0;
    style->paragraph(terminal, INK_FAINT,
                     say(&arena,
                         "%s%sCPU time went from %s to %s. The machine took %.2f times as long "
                         "over the same work, "
                         "which is left out above.",
                         has_sum ? verdict_sum(&arena, verdict) : "", has_sum ? " " : "",
                         side_of(&arena, verdict, "base"), side_of(&arena, verdict, "new"),
                         number_at(verdict, "scale")));
    arena_free(&arena);
}

static void text_headline(const struct terminal *terminal, const char *text) {
    terminal_paragraph(terminal, "", INK_STRONG, "%s", text);
}

static void text_paragraph(const struct terminal *terminal, enum ink ink, const char *text) {
    fputc('\n', terminal->file);
    terminal_paragraph(terminal, "", ink, "%s", text);
}

static void text_bullet(const struct terminal *terminal, enum ink ink, const char *text) {
    terminal_paragraph(terminal, "  - ", ink, "%s", text);
}

static void text_cause(const struct terminal *terminal, size_t number, const char *cost,
                       const char *summary, const char *advice) {
    AUTO_FREE char *lead = text_format("%3zu. ", number);
    terminal_paragraph(terminal, lead, INK_PLAIN, "%s: %s", cost, summary);
    if (advice[0])
        terminal_paragraph(terminal, "     ", INK_FAINT, "%s", advice);
}

static void text_rows(const struct terminal *terminal, const json_t *rows, size_t count) {
    struct terminal_table lines = {.figure_count = ROW_CHANGE_FIGURES};
    terminal_add_headings(&lines, row_change_headings);
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        row_changes_figures(
            row, terminal_add_row(&lines, INK_PLAIN, "%s", report_text(row, "name"))->figures);
    }
    terminal_print_table(terminal, &lines);
}

void verdict_write_text(const struct terminal *terminal, const json_t *verdict, size_t top) {
    write_in(terminal,
             &(struct style){text_headline, terminal_title, text_paragraph, text_bullet, text_cause,
                             false, text_rows},
             verdict, top);
}

static void markdown_headline(const struct terminal *terminal, const char *text) {
    fprintf(terminal->file, "### %s\n\n", text);
}

static void markdown_title(const struct terminal *terminal, const char *text) {
    fprintf(terminal->file, "\n**%s**\n\n", text);
}

static void markdown_paragraph(const struct terminal *terminal, enum ink ink, const char *text) {
    (void)ink;
    fprintf(terminal->file, "\n%s\n", text);
}

static void markdown_bullet(const struct terminal *terminal, enum ink ink, const char *text) {
    fprintf(terminal->file, "- %s%s\n", ink == INK_ALERT ? "\xe2\x9d\x8c " : "", text);
}

static void markdown_cause(const struct terminal *terminal, size_t number, const char *cost,
                           const char *summary, const char *advice) {
    fprintf(terminal->file, "%zu. **%s** %s%s%s\n", number, cost, summary, advice[0] ? "<br>" : "",
            advice);
}

/* A block of code keeps its columns, and any name as text. */
static void markdown_rows(const struct terminal *terminal, const json_t *rows, size_t count) {
    fputs("\n~~~\n", terminal->file);
    text_rows(&(struct terminal){terminal->file, terminal->width, false}, rows, count);
    fputs("~~~\n", terminal->file);
}

void verdict_write_markdown(const struct terminal *terminal, const json_t *verdict, size_t top) {
    write_in(terminal,
             &(struct style){markdown_headline, markdown_title, markdown_paragraph, markdown_bullet,
                             markdown_cause, true, markdown_rows},
             verdict, top);
}

/* Why the gate, which may be NULL, fails the verdict; or NULL. */
static const char *failure_of(const json_t *verdict, const json_t *gate) {
    bool is_doubt_fatal = json_is_false(json_object_get(verdict, "passed")) &&
                          json_is_false(json_object_get(verdict, "conclusive"));
    if (is_doubt_fatal && !gate)
        return "ccprof cannot tell whether compile time changed.";
    return json_string_value(
        json_array_get(json_object_get(gate, is_doubt_fatal ? "undecided" : "failures"), 0));
}

void verdict_write_junit(const struct terminal *terminal, const json_t *verdict, size_t top) {
    FILE *file = terminal->file;
    AUTO_FREE char *text = NULL;
    size_t size;
    struct terminal plain = {must(open_memstream(&text, &size)), 120, false};
    verdict_write_text(&plain, verdict, top);
    fclose(plain.file);

    const json_t *gates = json_object_get(verdict, "gates");
    size_t count = json_array_size(gates) ? json_array_size(gates) : 1;
    size_t failed = 0;
    for (size_t i = 0; i < count; i++)
        failed += failure_of(verdict, json_array_get(gates, i)) != NULL;
    fprintf(
        file,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites tests=\"%zu\" failures=\"%zu\">\n"
        "<testsuite name=\"ccprof diff\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
        count, failed, count, failed);
    for (size_t i = 0; i < count; i++) {
        const json_t *gate = json_array_get(gates, i);
        const char *failure = failure_of(verdict, gate);
        fprintf(file, "<testcase classname=\"ccprof\" name=\"%s\">\n",
                gate ? report_text(gate, "name") : "compile time");
        fputs(failure ? "<failure message=\"" : "<system-out>", file);
        markup_write(file, failure ? failure : "");
        fputs(failure ? "\">" : "", file);
        markup_write(file, must(text));
        fprintf(file, "</%s>\n</testcase>\n", failure ? "failure" : "system-out");
    }
    fputs("</testsuite>\n</testsuites>\n", file);
}

void verdict_write_json(const struct terminal *terminal, const json_t *verdict, size_t top) {
    (void)top;
    json_dumpf(verdict, terminal->file, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    fputc('\n', terminal->file);
}

static void page_headline(const struct terminal *terminal, const char *text) {
    html_begin_page(terminal->file, "diff", text);
}

static void page_title(const struct terminal *terminal, const char *text) {
    html_begin_section(terminal->file, text);
}

static void page_paragraph(const struct terminal *terminal, enum ink ink, const char *text) {
    html_write_paragraph(terminal->file,
                         ink == INK_ALERT   ? "alert"
                         : ink == INK_FAINT ? "hint"
                                            : "",
                         text);
}

/* The cost is as verdict_cost makes it. */
static void page_cause(const struct terminal *terminal, size_t number, const char *cost,
                       const char *summary, const char *more) {
    (void)number;
    const char *time = strchr(cost, '(');
    AUTO_FREE char *share = xstrndup(cost, strcspn(cost, " "));
    AUTO_FREE char *label = time ? xstrndup(time + 1, strcspn(time + 1, ")")) : xstrdup("");
    html_write_card(terminal->file, share, label, summary, more);
}

void verdict_write_html(const struct terminal *terminal, const json_t *verdict, size_t top) {
    static const struct style style = {
        page_headline, page_title, page_paragraph, page_paragraph, page_cause, false, NULL};
    write_in(terminal, &style, verdict, top);
    html_end_page(terminal->file);
}
