/* A trend for the terminal. */
#include "profile/diff/figures.h"
#include "profile/diff/trend.h"
#include "profile/diff/trend_words.h"
#include "profile/diff/verdict_words.h"
#include "profile/report/report.h"
#include "profile/util/words.h"

static void write_causes(const struct terminal *terminal, struct arena *arena, const json_t *row,
                         size_t top) {
    const json_t *causes = json_object_get(row, "causes");
    for (size_t i = 0; i < json_array_size(causes) && (i < top || !top); i++) {
        const json_t *cause = json_array_get(causes, i);
        const char *place = verdict_place(arena, cause);
        terminal_paragraph(terminal, "    - ", INK_PLAIN, "%+.1f%%: %s%s%s",
                           number_at(cause, "percent"), place ? place : "", place ? ": " : "",
                           verdict_cause(arena, cause));
    }
}

static void write_series(const struct terminal *terminal, const json_t *trend) {
    struct terminal_table series = {.figure_count = 3};
    terminal_add_headings(&series, (const char *[]){"step", "margin", "in all", "report"});
    terminal_add_row(&series, INK_PLAIN, "%s", report_text(trend, "since"));
    size_t index;
    const json_t *step;
    json_array_foreach (json_object_get(trend, "steps"), index, step) {
        struct quantity *figures =
            terminal_add_row(&series, INK_PLAIN, "%s", report_text(step, "name"))->figures;
        snprintf(figures[0].text, sizeof figures->text, "%+.1f%%",
                 number_at(step, "whole_build_percent"));
        snprintf(figures[1].text, sizeof figures->text, "%.1f%%",
                 number_at(step, "whole_build_margin_percent"));
        snprintf(figures[2].text, sizeof figures->text, "%+.1f%%",
                 number_at(step, "total_percent"));
    }
    terminal_title(terminal, "The whole build");
    terminal_print_table(terminal, &series);
}

void trend_write_text(const struct terminal *terminal, const json_t *trend, size_t top) {
    struct arena arena = {0};
    terminal_paragraph(terminal, "", INK_STRONG, "%s", trend_headline(&arena, trend));
    write_series(terminal, trend);
    for (const struct trend_list *list = trend_lists; list->key; list++) {
        size_t count = 0;
        size_t index;
        const json_t *row;
        json_array_foreach (json_object_get(trend, list->key), index, row) {
            const char *sentence = list->describe(&arena, row);
            if (!sentence)
                continue;
            if (count++ == 0)
                terminal_title(terminal, list->title);
            terminal_paragraph(terminal, "  ", INK_PLAIN, "%s", sentence);
            write_causes(terminal, &arena, row, top);
        }
    }
    arena_free(&arena);
}
