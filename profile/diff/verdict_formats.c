#include "profile/diff/verdict_formats.h"

#include "profile/report/report.h"
#include "profile/util/words.h"

#include <math.h>

#define MOST_UNITS_NAMED 3
#define MOST_FAILURES_SHOWN 10

/* Every name in a sentence is inert and between backquotes, so Markdown needs no more escapes. */
struct style {
    void (*headline)(const struct terminal *terminal, const char *text);
    void (*title)(const struct terminal *terminal, const char *text);
    void (*paragraph)(const struct terminal *terminal, enum ink ink, const char *text);
    void (*bullet)(const struct terminal *terminal, enum ink ink, const char *text);
    void (*cause)(const struct terminal *terminal, size_t number, const char *cost,
                  const char *summary, const char *more);
};

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static const char *cost_of(struct arena *arena, const json_t *row, const char *percent_key) {
    double delta_ns = number_at(row, "delta_ns");
    return say(arena, "%+.1f%% (%s%s)", number_at(row, percent_key), delta_ns < 0 ? "-" : "+",
               quantity_time((uint64_t)fabs(delta_ns)).text);
}

static const char *headline_of(struct arena *arena, const json_t *verdict) {
    const char *name = report_text(verdict, "verdict");
    if (strcmp(name, "unchanged") == 0 && json_array_size(json_object_get(verdict, "causes")) == 0)
        return "Compile time is unchanged";
    return say(arena, "Compile time %s%s: %s, give or take %.1f%%",
               strcmp(name, "unchanged") == 0 ? "is about " : "", name,
               cost_of(arena, verdict, "change_percent"), number_at(verdict, "margin_percent"));
}

static const char *units_of(struct arena *arena, const json_t *cause) {
    const json_t *units = json_object_get(cause, "units");
    size_t count = json_array_size(units);
    if (count == 1 && strstr(report_text(cause, "summary"),
                             quote(arena, json_string_value(json_array_get(units, 0)))))
        return "";
    const char *text =
        count == 1 ? " In " : say(arena, " In %s units: ", quantity_count(count).text);
    for (size_t i = 0; i < count && i < MOST_UNITS_NAMED; i++)
        text = say(arena, "%s%s%s", text, i ? ", " : "",
                   quote(arena, json_string_value(json_array_get(units, i))));
    return count > MOST_UNITS_NAMED
               ? say(arena, "%s and %s more.", text, quantity_count(count - MOST_UNITS_NAMED).text)
               : say(arena, "%s.", text);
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
        style->cause(terminal, count, cost_of(&arena, cause, "percent"),
                     say(&arena, "%s%s", report_text(cause, "summary"), units_of(&arena, cause)),
                     advice);
    }
    if (top && count > top)
        style->paragraph(terminal, INK_FAINT,
                         say(&arena, "There are %zu more (`--top 0`).", count - top));
    arena_free(&arena);
}

static void write_gates(const struct terminal *terminal, const struct style *style,
                        const json_t *verdict, struct arena *arena) {
    size_t index;
    const json_t *gate;
    json_array_foreach (json_object_get(verdict, "gates"), index, gate) {
        const json_t *failures = json_object_get(gate, "failures");
        size_t count = json_array_size(failures);
        const char *name =
            say(arena, "`--%s %g`", report_text(gate, "name"), number_at(gate, "limit_percent"));
        if (count == 0)
            style->bullet(terminal, INK_PLAIN, say(arena, "Passed %s.", name));
        for (size_t i = 0; i < count && i < MOST_FAILURES_SHOWN; i++)
            style->bullet(
                terminal, INK_ALERT,
                say(arena, "Failed %s: %s", name, json_string_value(json_array_get(failures, i))));
        if (count > MOST_FAILURES_SHOWN)
            style->bullet(terminal, INK_ALERT,
                          say(arena, "%zu more units failed it.", count - MOST_FAILURES_SHOWN));
    }
}

static const char *side_of(struct arena *arena, const json_t *verdict, const char *key) {
    const json_t *side = json_object_get(verdict, key);
    uint64_t builds = report_number(side, "builds");
    return say(
        arena, "%s in %s unit%s%s", quantity_time(report_number(side, "cpu_ns")).text,
        quantity_count(report_number(side, "units")).text, plural(report_number(side, "units")),
        builds > 1 ? say(arena, " (the mean of %s builds)", quantity_count(builds).text) : "");
}

static void write_in(const struct terminal *terminal, const struct style *style,
                     const json_t *verdict, size_t top) {
    struct arena arena = {0};
    style->headline(terminal, headline_of(&arena, verdict));
    write_gates(terminal, style, verdict, &arena);
    bool has_improved = number_at(verdict, "delta_ns") < 0;
    write_causes(terminal, style, verdict, top, !has_improved);
    write_causes(terminal, style, verdict, top, has_improved);
    size_t index;
    const json_t *note;
    json_array_foreach (json_object_get(verdict, "notes"), index, note) {
        if (index == 0)
            style->title(terminal, "Also");
        style->bullet(terminal, INK_PLAIN, json_string_value(note));
    }
    style->paragraph(terminal, INK_FAINT,
                     say(&arena,
                         "CPU time went from %s to %s. Unchanged work took %.2f times as long, "
                         "which is put down to the machine and is left out above.",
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

void verdict_write_text(const struct terminal *terminal, const json_t *verdict, size_t top) {
    write_in(
        terminal,
        &(struct style){text_headline, terminal_title, text_paragraph, text_bullet, text_cause},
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

void verdict_write_markdown(const struct terminal *terminal, const json_t *verdict, size_t top) {
    write_in(terminal,
             &(struct style){markdown_headline, markdown_title, markdown_paragraph, markdown_bullet,
                             markdown_cause},
             verdict, top);
}

static void put_xml(FILE *file, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
    }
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
        failed += json_array_size(json_object_get(json_array_get(gates, i), "failures")) > 0;
    fprintf(
        file,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites tests=\"%zu\" failures=\"%zu\">\n"
        "<testsuite name=\"ccprof diff\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
        count, failed, count, failed);
    for (size_t i = 0; i < count; i++) {
        const json_t *gate = json_array_get(gates, i);
        const char *failure =
            json_string_value(json_array_get(json_object_get(gate, "failures"), 0));
        fprintf(file, "<testcase classname=\"ccprof\" name=\"%s\">\n",
                gate ? report_text(gate, "name") : "compile time");
        fputs(failure ? "<failure message=\"" : "<system-out>", file);
        put_xml(file, failure ? failure : "");
        fputs(failure ? "\">" : "", file);
        put_xml(file, must(text));
        fprintf(file, "</%s>\n</testcase>\n", failure ? "failure" : "system-out");
    }
    fputs("</testsuite>\n</testsuites>\n", file);
}

void verdict_write_json(const struct terminal *terminal, const json_t *verdict, size_t top) {
    (void)top;
    json_dumpf(verdict, terminal->file, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    fputc('\n', terminal->file);
}
