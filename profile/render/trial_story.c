/* The outcome of `try`, for people. */
#include "profile/render/trial_sentences.h"
#include "profile/render/verdict_formats.h"
#include "profile/render/verdict_sentences.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"
#include <math.h>

#define MOST_DIFFERENCES_TOLD 5
#define MOST_EDITS_TOLD 3
/* In percent. Less is not worth a line. */
#define SMALLEST_EDIT_CHANGE 1
#define SMALLEST_MEMORY_CHANGE 3

const char *trial_headline(struct arena *arena, const json_t *outcome) {
    const json_t *method = json_object_get(outcome, "method");
    uint64_t units = count_at(method, "units");
    double percent = number_at(outcome, "change_percent");
    int decimals = fabs(percent) < 1 ? 2 : 1;
    double margin = fmax(number_at(outcome, "margin_percent"), pow(0.1, decimals));
    const char *where =
        units ? say(arena, ", in %s unit%s", quantity_count(units).text, plural(units)) : "";
    if (!count_at(method, "files"))
        return "No file has changed.";
    if (!units && number_at(outcome, "margin_ns") == 0)
        return "This change reaches no unit of the build, and costs nothing.";
    if (MATCHES(text_at(outcome, "verdict"), "unchanged"))
        return say(arena,
                   "This change makes no clear difference to the build's cost: %+.*f%%, give or "
                   "take %.*f points%s.",
                   decimals, percent, decimals, margin, where);
    return say(arena, "This change makes the build %.*f%% %s, give or take %.*f points: %s %s%s.",
               decimals, fabs(percent), percent < 0 ? "cheaper" : "costlier", decimals, margin,
               quantity_time((uint64_t)fabs(number_at(outcome, "delta_ns"))).text,
               percent < 0 ? "less" : "more", where);
}

const char *trial_program(const json_t *outcome) {
    const char *program = text_at(outcome, "program");
    return MATCHES(program, "identical") ? "The program is identical."
           : MATCHES(program, "equivalent")
               ? "The program is equivalent: it has the same definitions, which the optimiser may "
                 "treat differently."
           : MATCHES(program, "changed") ? "The program has changed."
                                         : "ccprof cannot show that the program is the same.";
}

const char *trial_difference(struct arena *arena, const json_t *difference) {
    const char *symbol = text_at(difference, "symbol");
    const char *place = verdict_place(arena, difference);
    const char *file = text_at(difference, json_object_get(difference, "file") ? "file" : "unit");
    place = place || !file[0] || strcmp(path_last(file), path_last(symbol)) == 0
                ? place
                : quote(arena, file);
    return say(arena, "%s%s%s: %s.", quote(arena, symbol), place ? " in " : "", place ? place : "",
               text_at(difference, "reason"));
}

static void tell_differences(struct story *story, const json_t *outcome, size_t top) {
    struct arena *arena = &story->arena;
    const json_t *rows = json_object_get(outcome, "differences");
    size_t count = 0;
    for (; count < json_array_size(rows) && (count < MOST_DIFFERENCES_TOLD || !top); count++) {
        const json_t *lines = json_object_get(json_array_get(rows, count), "shown");
        const char *shown = "";
        story_bullet(story, INK_PLAIN, 0, trial_difference(arena, json_array_get(rows, count)));
        for (size_t i = 0; i < json_array_size(lines) && (count == 0 || !top); i++)
            shown = say(arena, "%s%s  %s", shown, i ? "\n" : "",
                        json_string_value(json_array_get(lines, i)));
        if (shown[0])
            story_command(story, shown);
    }
    if (count < count_at(outcome, "difference_count"))
        story_bullet(story, INK_FAINT, 0,
                     say(arena, "And %s more.",
                         quantity_count(count_at(outcome, "difference_count") - count).text));
}

static void tell_edits(struct story *story, const json_t *edits) {
    struct arena *arena = &story->arena;
    const json_t *files = json_object_get(edits, "files");
    for (size_t i = 0; i < json_array_size(files) && i < MOST_EDITS_TOLD; i++) {
        const json_t *file = json_array_get(files, i);
        uint64_t units = count_at(file, "new_units");
        story_line(story, INK_PLAIN,
                   say(arena, "An edit to %s now rebuilds %s unit%s, %s from %s.",
                       quote(arena, text_at(file, "name")), quantity_count(units).text,
                       plural(units), units < count_at(file, "base_units") ? "down" : "up",
                       quantity_count(count_at(file, "base_units")).text));
    }
    double percent = number_at(edits, "change_percent");
    if (fabs(percent) >= SMALLEST_EDIT_CHANGE)
        story_line(story, INK_PLAIN,
                   say(arena, "The average edit costs %.0f%% %s: %s, from %s.", fabs(percent),
                       percent < 0 ? "less" : "more", quantity_time(count_at(edits, "new_ns")).text,
                       quantity_time(count_at(edits, "base_ns")).text));
}

static void tell_memory(struct story *story, const json_t *memory) {
    uint64_t base = count_at(memory, "base_bytes");
    uint64_t new = count_at(memory, "new_bytes");
    if (fabs((double)new - (double)base) * 100 > SMALLEST_MEMORY_CHANGE * (double)base)
        story_line(story, INK_PLAIN,
                   say(&story->arena, "The largest job, %s, needs %s of memory, %s from %s.",
                       quote(&story->arena, text_at(memory, "unit")), quantity_bytes(new).text,
                       new < base ? "down" : "up", quantity_bytes(base).text));
}

static void tell_method(struct story *story, const json_t *outcome) {
    struct arena *arena = &story->arena;
    const json_t *method = json_object_get(outcome, "method");
    uint64_t timed = count_at(method, "timed_units");
    uint64_t units = count_at(method, "units");
    if (!units || !timed)
        return;
    story_paragraph(
        story, INK_FAINT,
        say(arena,
            "%sccprof timed %s on both sides at once. Shares are of the CPU time of all compiles "
            "and links, which was %s.",
            json_object_get(method, "why_built") ? "The project's own command built each side. "
                                                 : "",
            timed == units ? (units == 1 ? "the unit" : "each unit")
                           : say(arena, "%s of the %s units", quantity_count(timed).text,
                                 quantity_count(units).text),
            quantity_time(count_at(outcome, "base_ns")).text));
}

struct story trial_tell(const json_t *outcome, size_t top) {
    struct story story = story_begin("try");
    story_headline(&story, trial_headline(&story.arena, outcome));
    story_line(&story, MATCHES(text_at(outcome, "program"), "changed") ? INK_ALERT : INK_PLAIN,
               trial_program(outcome));
    tell_differences(&story, outcome, top);
    if (!MATCHES(text_at(outcome, "verdict"), "unchanged") ||
        json_array_size(json_object_get(json_object_get(outcome, "edits"), "files")))
        tell_edits(&story, json_object_get(outcome, "edits"));
    tell_memory(&story, json_object_get(outcome, "memory"));
    const json_t *check = json_object_get(outcome, "check");
    if (json_is_true(json_object_get(check, "passed")))
        story_line(&story, INK_PLAIN, "The check passes.");
    const json_t *failures = json_object_get(outcome, "failures");
    for (size_t i = 0; i < json_array_size(failures); i++)
        story_line(&story, INK_ALERT, json_string_value(json_array_get(failures, i)));
    if (text_at(check, "output")[0])
        story_command(&story, text_at(check, "output"));
    verdict_tell_causes(&story, outcome, top);
    tell_method(&story, outcome);
    return story;
}
