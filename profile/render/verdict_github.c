/* A verdict as the workflow commands of GitHub Actions. */
#include "profile/compare/figures.h"
#include "profile/query/report.h"
#include "profile/render/repository.h"
#include "profile/render/trial_sentences.h"
#include "profile/render/verdict_formats.h"
#include "profile/render/verdict_sentences.h"
#include "profile/util/json_values.h"
#include "profile/util/prose.h"

/* The runner undoes %25, %0D and %0A; and in a property %3A and %2C too. Any other control
 * character is kept from acting in the same way. */
static void write_escaped(FILE *file, const char *text, bool is_property) {
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || strchr(is_property ? "%:," : "%", *text))
            fprintf(file, "%%%02X", *text);
        else
            fputc(*text, file);
    }
}

static void annotate(FILE *file, const char *level, const char *path, uint64_t line,
                     const char *title, const char *message) {
    fprintf(file, "::%s %s", level, path ? "file=" : "");
    write_escaped(file, path ? path : "", true);
    if (path && line)
        fprintf(file, ",line=%llu", (unsigned long long)line);
    fputs(path ? ",title=" : "title=", file);
    write_escaped(file, title, true);
    fputs("::", file);
    write_escaped(file, message, false);
    fputc('\n', file);
}

static void annotate_causes(FILE *file, const json_t *verdict, size_t top) {
    struct arena arena = {0};
    bool has_passed = json_is_true(json_object_get(verdict, "passed"));
    size_t index;
    const json_t *row;
    const char *level = !has_passed                                             ? "error"
                        : strcmp(text_at(verdict, "verdict"), "regressed") == 0 ? "warning"
                                                                                : "notice";
    size_t count = 0;
    json_array_foreach (json_object_get(verdict, "causes"), index, row) {
        const char *advice = text_at(row, "advice");
        if (number_at(row, "delta_ns") > 0 && (++count <= top || !top))
            annotate(
                file, level, repository_path(&arena, verdict, row), count_at(row, "line"),
                say(&arena, "Compile time %s", verdict_cost(&arena, row, "percent", "delta_ns")),
                say(&arena, "%s%s%s", verdict_cause(&arena, row), advice[0] ? "\n" : "", advice));
    }
    arena_free(&arena);
}

void trial_write_github(FILE *file, const json_t *outcome, size_t top) {
    struct arena arena = {0};
    bool has_passed = json_is_true(json_object_get(outcome, "passed"));
    const char *message =
        say(&arena, "%s\n%s", trial_headline(&arena, outcome), trial_program(outcome));
    size_t index;
    const json_t *row;
    json_array_foreach (json_object_get(outcome, "failures"), index, row)
        message = say(&arena, "%s\n%s", message, json_string_value(row));
    annotate(file, has_passed ? "notice" : "error", NULL, 0, "ccprof try", message);
    /* Most changes are meant to change the program. */
    json_array_foreach (json_object_get(outcome, "differences"), index, row) {
        if (strstr(message, "`--fail-changed`") && (index < top || !top))
            annotate(file, "error", repository_path(&arena, outcome, row), count_at(row, "line"),
                     "The program differs", trial_difference(&arena, row));
    }
    annotate_causes(file, outcome, top);
    arena_free(&arena);
}

void verdict_write_github(FILE *file, const json_t *verdict, size_t top) {
    struct arena arena = {0};
    bool has_passed = json_is_true(json_object_get(verdict, "passed"));
    bool is_conclusive = json_is_true(json_object_get(verdict, "conclusive"));
    const char *message = verdict_headline(&arena, verdict);
    size_t index;
    const json_t *row;
    json_array_foreach (json_object_get(verdict, "gates"), index, row) {
        const char *failure =
            json_string_value(json_array_get(json_object_get(row, "failures"), 0));
        const char *doubt = json_string_value(json_array_get(json_object_get(row, "undecided"), 0));
        if (failure)
            message = say(&arena, "%s\n%s", message, failure);
        else if (doubt && !is_conclusive)
            message = say(&arena, "%s\nccprof cannot tell: %s", message, doubt);
    }
    message =
        is_conclusive ? message : say(&arena, "%s\n%s", message, verdict_way_out(&arena, verdict));
    annotate(file,
             !has_passed     ? "error"
             : is_conclusive ? "notice"
                             : "warning",
             NULL, 0, "ccprof diff", message);

    annotate_causes(file, verdict, top);
    arena_free(&arena);
}
