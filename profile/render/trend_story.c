/* A trend, for people. */
#include "profile/render/verdict_formats.h"
#include "profile/render/verdict_sentences.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"

/* The series is made of the steps, so that it agrees with each. A report against the first is
 * another measurement, with noise of its own, and has the creep that steps hide. */
static void tell_series(struct story *story, const json_t *trend) {
    story_title(story, "The whole build");
    story_table(story, LIST("step", "margin", "all steps", "against first", "report"));
    struct quantity figures[4] = {0};
    story_row(story, figures, text_at(trend, "since"));
    story_plot(story, 0, 0, false);
    double level = 1;
    size_t index;
    const json_t *step;
    json_array_foreach (json_object_get(trend, "steps"), index, step) {
        double margin = level * number_at(step, "margin_percent");
        level *= 1 + number_at(step, "change_percent") / 100;
        snprintf(figures[0].text, sizeof figures->text, "%+.1f%%",
                 number_at(step, "change_percent"));
        snprintf(figures[1].text, sizeof figures->text, "%.1f%%",
                 number_at(step, "margin_percent"));
        snprintf(figures[2].text, sizeof figures->text, "%+.1f%%", 100 * (level - 1));
        snprintf(figures[3].text, sizeof figures->text, "%+.1f%%",
                 number_at(step, "total_percent"));
        story_row(story, figures, text_at(step, "name"));
        story_plot(story, 100 * (level - 1), margin,
                   strcmp(text_at(step, "verdict"), "unchanged") != 0);
    }
}

static const char *describe_creep(struct arena *arena, const json_t *row) {
    return say(arena,
               "From %s to %s, compile time rose by %.1f%% in %.0f steps, of which none would have "
               "failed the gate.",
               quote(arena, text_at(row, "since")), quote(arena, text_at(row, "name")),
               number_at(row, "change_percent"), number_at(row, "steps"));
}

/* NULL for one that is not worth telling. */
static const char *describe_step(struct arena *arena, const json_t *row) {
    bool is_calm = strcmp(text_at(row, "verdict"), "unchanged") == 0 &&
                   json_is_true(json_object_get(row, "conclusive")) &&
                   number_at(row, "uncounted_ns") == 0;
    return is_calm ? NULL
                   : say(arena, "%s%s: %s.", quote(arena, text_at(row, "name")),
                         json_is_false(json_object_get(row, "passed")) ? " fails the limit" : "",
                         verdict_headline(arena, row));
}

static void tell_list(struct story *story, const char *title, const json_t *rows,
                      const char *(*describe)(struct arena *, const json_t *), size_t top) {
    struct arena *arena = &story->arena;
    size_t count = 0;
    size_t index;
    const json_t *row;
    json_array_foreach (rows, index, row) {
        const char *sentence = describe(arena, row);
        if (!sentence)
            continue;
        if (count++ == 0)
            story_title(story, title);
        story_bullet(story, INK_PLAIN, 0, sentence);
        const json_t *causes = json_object_get(row, "causes");
        for (size_t i = 0; i < json_array_size(causes) && (i < top || !top); i++) {
            const json_t *cause = json_array_get(causes, i);
            const char *place = verdict_place(arena, cause);
            story_bullet(story, INK_PLAIN, 1,
                         say(arena, "%+.1f%%: %s%s%s", number_at(cause, "percent"),
                             place ? place : "", place ? ": " : "", verdict_cause(arena, cause)));
        }
    }
}

struct story trend_tell(const json_t *trend, size_t top) {
    struct story story = story_begin("trend");
    const json_t *steps = json_object_get(trend, "steps");
    story_headline(&story, say(&story.arena, "%s (%zu reports, first to last)",
                               verdict_headline(&story.arena, trend), json_array_size(steps) + 1));
    tell_series(&story, trend);
    tell_list(&story, "Creep", json_object_get(trend, "creep"), describe_creep, top);
    tell_list(&story, "Steps", steps, describe_step, top);
    return story;
}
