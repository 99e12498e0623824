#include "profile/render/verdict_formats.h"

#include "profile/compare/figures.h"
#include "profile/compare/row_changes.h"
#include "profile/query/report.h"

#include "profile/render/memory_text.h"
#include "profile/render/repository.h"
#include "profile/render/verdict_sentences.h"
#include "profile/util/json_values.h"
#include "profile/util/markup.h"
#include "profile/util/prose.h"

#define MOST_FAILURES_SHOWN 10

static void tell_causes_one_way(struct story *story, const json_t *verdict, size_t top,
                                bool slower) {
    struct arena *arena = &story->arena;
    size_t count = 0;
    size_t index;
    const json_t *cause;
    json_array_foreach (json_object_get(verdict, "causes"), index, cause) {
        double delta_ns = number_at(cause, "delta_ns");
        if ((delta_ns > 0) != slower || (++count > top && top))
            continue;
        if (count == 1)
            story_title(story, slower ? "Slower" : "Faster");
        const char *place = verdict_place(arena, cause);
        story_card(story, (struct card){say(arena, "%+.1f%%", number_at(cause, "percent")),
                                        verdict_time(arena, delta_ns), place,
                                        place ? repository_link(arena, verdict, cause) : NULL,
                                        text_at(cause, "advice"), verdict_cause(arena, cause)});
    }
    if (top && count > top)
        story_paragraph(story, INK_FAINT,
                        say(arena, "There are %zu more (`--top 0`).", count - top));
}

void verdict_tell_causes(struct story *story, const json_t *verdict, size_t top) {
    bool has_improved = number_at(verdict, "delta_ns") < 0;
    tell_causes_one_way(story, verdict, top, !has_improved);
    tell_causes_one_way(story, verdict, top, has_improved);
    memory_text_tell_causes(story, verdict, top);
}

static void tell_objections(struct story *story, enum ink ink, const char *lead,
                            const json_t *sentences) {
    size_t count = json_array_size(sentences);
    for (size_t i = 0; i < count && i < MOST_FAILURES_SHOWN; i++)
        story_bullet(
            story, ink, 0,
            say(&story->arena, "%s: %s", lead, json_string_value(json_array_get(sentences, i))));
    if (count > MOST_FAILURES_SHOWN)
        story_bullet(
            story, INK_PLAIN, 0,
            say(&story->arena, "%s for %zu more units.", lead, count - MOST_FAILURES_SHOWN));
}

static void tell_gates(struct story *story, const json_t *verdict) {
    struct arena *arena = &story->arena;
    size_t index;
    const json_t *gate;
    json_array_foreach (json_object_get(verdict, "gates"), index, gate) {
        const json_t *failures = json_object_get(gate, "failures");
        const json_t *doubts = json_object_get(gate, "undecided");
        const char *name =
            say(arena, "`--%s %g`", text_at(gate, "name"), number_at(gate, "limit_percent"));
        if (json_array_size(failures) + json_array_size(doubts) == 0)
            story_bullet(story, INK_PLAIN, 0, say(arena, "Passed %s.", name));
        tell_objections(story, INK_ALERT, say(arena, "Failed %s", name), failures);
        tell_objections(story, INK_PLAIN, say(arena, "ccprof cannot tell if it passes %s", name),
                        doubts);
    }
    if (json_is_false(json_object_get(verdict, "conclusive")))
        story_bullet(story, INK_PLAIN, 0, verdict_way_out(arena, verdict));
}

static void tell_section(struct story *story, const json_t *verdict, size_t top) {
    const json_t *rows = json_object_get(verdict, text_at(verdict, "section"));
    size_t count = json_array_size(rows);
    story_paragraph(story, INK_FAINT, row_changes_legend(&story->arena, verdict));
    story_table(story, row_change_headings);
    for (size_t i = 0; i < count && (i < top || !top); i++) {
        struct quantity figures[ROW_CHANGE_FIGURES] = {0};
        row_changes_figures(json_array_get(rows, i), figures);
        story_row(story, figures, text_at(json_array_get(rows, i), "name"));
    }
    if (top && top < count)
        story_paragraph(story, INK_FAINT,
                        say(&story->arena, "There are %zu more (`--top 0`).", count - top));
}

struct story verdict_tell(const json_t *verdict, size_t top) {
    struct story story = story_begin("diff");
    struct arena *arena = &story.arena;
    story_headline(&story, verdict_headline(arena, verdict));
    tell_gates(&story, verdict);
    (json_object_get(verdict, "section") ? tell_section : verdict_tell_causes)(&story, verdict,
                                                                               top);
    size_t index;
    const json_t *note;
    json_array_foreach (json_object_get(verdict, "notes"), index, note) {
        if (index == 0)
            story_title(&story, "Also");
        story_bullet(&story, INK_PLAIN, 0, json_string_value(note));
    }
    return story;
}

/* Why the gate fails the verdict, or NULL. With no gate, that is any outcome's own failure. */
static const char *failure_of(const json_t *verdict, const json_t *gate) {
    const char *failure =
        json_string_value(json_array_get(json_object_get(gate ? gate : verdict, "failures"), 0));
    if (failure || !json_is_false(json_object_get(verdict, "passed")) ||
        verdict_failed_gate(verdict))
        return failure;
    return gate ? json_string_value(json_array_get(json_object_get(gate, "undecided"), 0))
                : "ccprof cannot tell whether compile time changed.";
}

void verdict_write_junit(FILE *file, const json_t *verdict, const struct story *story) {
    AUTO_FREE char *text = NULL;
    size_t size;
    struct terminal plain = {must(open_memstream(&text, &size)), 120, false};
    story_write_text(&plain, story);
    fclose(plain.file);

    const json_t *gates = json_object_get(verdict, "gates");
    size_t count = json_array_size(gates) ? json_array_size(gates) : 1;
    size_t failed = 0;
    for (size_t i = 0; i < count; i++)
        failed += failure_of(verdict, json_array_get(gates, i)) != NULL;
    fprintf(
        file,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites tests=\"%zu\" failures=\"%zu\">\n"
        "<testsuite name=\"ccprof %s\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
        count, failed, story->title, count, failed);
    for (size_t i = 0; i < count; i++) {
        const json_t *gate = json_array_get(gates, i);
        const char *failure = failure_of(verdict, gate);
        fprintf(file, "<testcase classname=\"ccprof\" name=\"%s\">\n",
                gate ? text_at(gate, "name") : "compile time");
        fputs(failure ? "<failure message=\"" : "<system-out>", file);
        markup_write(file, failure ? failure : "");
        fputs(failure ? "\">" : "", file);
        markup_write(file, must(text));
        fprintf(file, "</%s>\n</testcase>\n", failure ? "failure" : "system-out");
    }
    fputs("</testsuite>\n</testsuites>\n", file);
}
