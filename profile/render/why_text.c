#include "profile/render/why_text.h"

#include "profile/query/report.h"
#include "profile/query/why.h"
#include "profile/util/json_values.h"

#include <ctype.h>

static void write_left_out(const struct terminal *terminal, const json_t *answer, const char *key) {
    uint64_t left_out = count_at(json_object_get(answer, "left_out"), key);
    if (left_out)
        terminal_paragraph(terminal, "  ", INK_FAINT, "and %s more (--top 0)",
                           quantity_count(left_out).text);
}

/* A name of several lines is a stack. */
static void write_table(const struct terminal *terminal, const json_t *answer,
                        const struct why_table *list) {
    const json_t *rows = json_object_get(answer, list->key);
    if (!rows)
        return;
    struct terminal_table lines = {.figure_count = 2};
    terminal_add_headings(&lines,
                          (const char *[]){"time", list->title ? "count" : "kind", list->heading});
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *step = text_at(row, "name");
        for (bool is_first = true; is_first || *step++; is_first = false) {
            int size = (int)strcspn(step, "\n");
            const char *where = step[size] ? "" : text_at(row, "where");
            struct terminal_row *line =
                terminal_add_row(&lines, INK_PLAIN, "%s%.*s%s%s%s", is_first ? "" : "> ", size,
                                 step, where[0] ? " (" : "", where, where[0] ? ")" : "");
            if (is_first) {
                line->figures[0] = quantity_time(count_at(row, "total_ns"));
                line->figures[1] = count_at(row, "count") ? quantity_count(count_at(row, "count"))
                                                          : line->figures[1];
            }
            if (is_first && !list->title)
                snprintf(line->figures[1].text, sizeof line->figures[1].text, "%s",
                         text_at(row, "kind"));
            line->indent = is_first ? 0 : 2;
            step += size;
        }
    }
    if (list->title)
        terminal_title(terminal, list->title);
    terminal_print_table(terminal, &lines);
    write_left_out(terminal, answer, list->key);
}

static void write_sizes(const struct terminal *terminal, const json_t *answer) {
    const json_t *rows = json_object_get(answer, "ir_sizes");
    if (!rows)
        return;
    struct terminal_table lines = {.figure_count = 2};
    terminal_add_headings(&lines, (const char *[]){"before", "after", "pass"});
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        struct terminal_row *line = terminal_add_row(&lines, INK_PLAIN, "%s", text_at(row, "name"));
        line->figures[0] = quantity_count(count_at(row, "before"));
        line->figures[1] = quantity_count(count_at(row, "after"));
    }
    terminal_title(terminal, "Which passes change its IR size most, in their order");
    terminal_print_table(terminal, &lines);
    write_left_out(terminal, answer, "ir_sizes");
}

static void write_subject(const struct terminal *terminal, const json_t *answer) {
    const char *kind = text_at(answer, "kind");
    bool is_plural = strcmp(kind, "function") == 0 && json_object_get(answer, "instances");
    terminal_paragraph(terminal, "", INK_STRONG, "%c%s%s `%s`", toupper((unsigned char)kind[0]),
                       kind + 1, is_plural ? "s" : "", text_at(answer, "name"));
    const json_t *notes = json_object_get(answer, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        terminal_paragraph(terminal, "  ", INK_PLAIN, "%s",
                           json_string_value(json_array_get(notes, i)));
    for (const struct why_table *list = why_tables; list->key; list++)
        write_table(terminal, answer, list);
    write_sizes(terminal, answer);
}

void why_write_text(const struct terminal *terminal, const json_t *answer) {
    size_t matches = json_array_size(json_object_get(answer, "matches")) +
                     count_at(json_object_get(answer, "left_out"), "matches");
    if (matches) {
        terminal_paragraph(terminal, "", INK_STRONG,
                           "%s names match `%s`. Ask again with one of them:",
                           quantity_count(matches).text, text_at(answer, "name"));
        write_table(terminal, answer, &(struct why_table){"matches", NULL, "name"});
        return;
    }
    write_subject(terminal, answer);
    const json_t *others = json_object_get(answer, "also");
    for (size_t i = 0; i < json_array_size(others); i++) {
        fputc('\n', terminal->file);
        write_subject(terminal, json_array_get(others, i));
    }
}
