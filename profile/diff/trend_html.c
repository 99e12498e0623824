/* A trend as a page with a chart. */
#include "profile/diff/figures.h"
#include "profile/diff/trend.h"
#include "profile/diff/trend_words.h"
#include "profile/diff/verdict_words.h"
#include "profile/report/html_parts.h"
#include "profile/report/report.h"
#include "profile/util/markup.h"
#include "profile/util/words.h"

/* The plot is placed in percent of the chart, so that text keeps its size at any width. */
#define LEFT 12.0
#define RIGHT 97.0
#define TOP 5.0
#define BOTTOM 90.0
#define MOST_RULES 6

struct plot {
    FILE *file;
    const json_t *steps;
    double lowest;
    double highest;
};

static double x_of(const struct plot *plot, size_t report) {
    return LEFT + (RIGHT - LEFT) * (double)report / (double)json_array_size(plot->steps);
}

static double y_of(const struct plot *plot, double percent) {
    return BOTTOM - (BOTTOM - TOP) * (percent - plot->lowest) / (plot->highest - plot->lowest);
}

static void draw_line(const struct plot *plot, const char *class, const double x[2],
                      const double percents[2]) {
    fprintf(plot->file, "<line class='%s' x1='%.2f%%' y1='%.2f%%' x2='%.2f%%' y2='%.2f%%'/>\n",
            class, x[0], y_of(plot, percents[0]), x[1], y_of(plot, percents[1]));
}

/* Also widens the plot to round figures. */
static void draw_rules(struct plot *plot) {
    double least = (plot->highest - plot->lowest) / MOST_RULES;
    double power = pow(10, floor(log10(least)));
    double gap = power * (least <= power       ? 1
                          : least <= 2 * power ? 2
                          : least <= 5 * power ? 5
                                               : 10);
    int first = (int)floor(plot->lowest / gap);
    int last = (int)ceil(plot->highest / gap);
    plot->lowest = first * gap;
    plot->highest = last * gap;
    for (int i = first; i <= last; i++) {
        draw_line(plot, i ? "rule" : "zero", (double[]){LEFT, RIGHT}, (double[]){i * gap, i * gap});
        fprintf(plot->file,
                "<text x='%g%%' y='%.2f%%' dx='-8' dy='4' text-anchor='end'>%s%g%%</text>\n", LEFT,
                y_of(plot, i * gap), i > 0 ? "+" : "", i * gap);
    }
}

static void draw_chart(FILE *file, struct arena *arena, const json_t *trend) {
    struct plot plot = {file, json_object_get(trend, "steps"), 0, 1};
    size_t index;
    const json_t *step;
    json_array_foreach (plot.steps, index, step) {
        plot.lowest = fmin(plot.lowest, number_at(step, "total_percent") -
                                            number_at(step, "total_margin_percent"));
        plot.highest = fmax(plot.highest, number_at(step, "total_percent") +
                                              number_at(step, "total_margin_percent"));
    }
    html_begin_section(file, "The whole build, against the first report");
    fputs("<svg class='trend' role='group' aria-label='Compile time in each report'>\n", file);
    draw_rules(&plot);
    json_array_foreach (plot.steps, index, step) {
        double x = x_of(&plot, index + 1);
        double total = number_at(step, "total_percent");
        double margin = number_at(step, "total_margin_percent");
        draw_line(&plot, "margin", (double[]){x, x}, (double[]){total - margin, total + margin});
        draw_line(
            &plot, "series", (double[]){x_of(&plot, index), x},
            (double[]){number_at(json_array_get(plot.steps, index - 1), "total_percent"), total});
    }
    json_array_foreach (plot.steps, index, step) {
        fprintf(file,
                "<a href='#steps-%zu'><circle class='%s' cx='%.2f%%' cy='%.2f%%' r='5'><title>",
                index, report_text(step, "verdict"), x_of(&plot, index + 1),
                y_of(&plot, number_at(step, "total_percent")));
        markup_write(file,
                     say(arena, "%s: %+.1f%%, and %+.1f%% in all",
                         quote(arena, report_text(step, "name")),
                         number_at(step, "whole_build_percent"), number_at(step, "total_percent")));
        fputs("</title></circle></a>\n", file);
    }
    fputs("</svg>\n<p class='hint'>From ", file);
    html_write_sentence(file,
                        say(arena,
                            "%s on the left to %s on the right. A bar is the margin, and a filled "
                            "point is a step that counts.",
                            quote(arena, report_text(trend, "since")),
                            quote(arena, report_text(trend, "name"))));
    fputs("</p>\n", file);
}

static void write_causes(FILE *file, struct arena *arena, const json_t *row, size_t top) {
    const json_t *causes = json_object_get(row, "causes");
    fputs("<ul>", file);
    for (size_t i = 0; i < json_array_size(causes) && (i < top || !top); i++) {
        const json_t *cause = json_array_get(causes, i);
        const char *place = verdict_place(arena, cause);
        fprintf(file, "<li><b>%+.1f%%</b> ", number_at(cause, "percent"));
        html_write_sentence(file, say(arena, "%s%s%s", place ? place : "", place ? ": " : "",
                                      verdict_cause(arena, cause)));
        fputs("</li>\n", file);
    }
    fputs("</ul>\n", file);
}

void trend_write_html(const struct terminal *terminal, const json_t *trend, size_t top) {
    FILE *file = terminal->file;
    struct arena arena = {0};
    html_begin_page(file, "trend", trend_headline(&arena, trend));
    draw_chart(file, &arena, trend);
    for (const struct trend_list *list = trend_lists; list->key; list++) {
        const json_t *rows = json_object_get(trend, list->key);
        if (json_array_size(rows))
            html_begin_section(file, list->title);
        size_t index;
        const json_t *row;
        json_array_foreach (rows, index, row) {
            const char *sentence = list->describe(&arena, row);
            fprintf(file, "<p id='%s-%zu'%s>", list->key, index, sentence ? "" : " class='hint'");
            html_write_sentence(file, sentence ? sentence
                                               : say(&arena, "%s: about unchanged (%+.1f%%).",
                                                     quote(&arena, report_text(row, "name")),
                                                     number_at(row, "change_percent")));
            fputs("</p>\n", file);
            if (sentence)
                write_causes(file, &arena, row, top);
        }
    }
    html_end_page(file);
    arena_free(&arena);
}
