/* The outcome of `tune` for people: one screen, and the details. */
#include "include/times.h"
#include "profile/render/verdict_formats.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"
#include "profile/util/quantities.h"
#include <ctype.h>
#include <math.h>

/* So many rows and reasons fit one screen. */
#define MOST_ROWS 10
#define MOST_REASONS 3
#define MOST_TRADES 4

static struct quantity time_at(const json_t *object, const char *key) {
    return quantity_time(count_at(object, key));
}

static bool has_status(const json_t *fix, const char *status) {
    return strcmp(text_at(fix, "status"), status) == 0;
}

static bool is_trade(const json_t *fix) {
    return json_is_true(json_object_get(fix, "is_trade"));
}

static size_t count_fixes(const json_t *outcome, const char *status) {
    size_t count = 0;
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(outcome, "fixes"), index, fix)
        count += has_status(fix, status) && !is_trade(fix);
    return count;
}

/* Cargo's edits were the goal, and were timed. */
static bool is_of_edits(const json_t *outcome) {
    return json_object_get(outcome, "edits") != NULL;
}

static bool has_trades(const json_t *outcome) {
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(outcome, "fixes"), index, fix) {
        if (has_status(fix, "verified") && is_trade(fix))
            return true;
    }
    return false;
}

static const char *headline(struct arena *arena, const json_t *outcome) {
    double percent = number_at(outcome, "saving_percent");
    double margin = number_at(outcome, "margin_percent");
    int digits = fabs(percent) < 10;
    if (!json_array_size(json_object_get(outcome, "commands")))
        return has_trades(outcome) && !text_at(outcome, "stopped")[0] &&
                       !count_fixes(outcome, "untried")
                   ? "Nothing to gain was found without giving something up."
               : text_at(outcome, "stopped")[0]
                   ? say(arena, "Nothing was proved: %s.", text_at(outcome, "stopped"))
               : count_fixes(outcome, "untried")
                   ? "Nothing was proved, and some fixes could not be tried."
                   : "Nothing to gain was found: no fix makes the same program for less.";
    if (percent <= margin)
        return say(arena,
                   "These fixes change a clean build by too little to time: %+.1f%%, give or take "
                   "%.1f points.",
                   -percent, margin);
    return say(
        arena,
        "These fixes make a clean build %.*f%% cheaper, give or take %.*f points: %s of its %s of "
        "CPU time.",
        digits, percent, digits, digits ? margin : ceil(margin), time_at(outcome, "saving_ns").text,
        time_at(outcome, "cpu_ns").text);
}

static void tell_edits(struct story *story, const json_t *outcome) {
    struct arena *arena = &story->arena;
    const json_t *edit = json_object_get(outcome, "edit_ns");
    size_t count = json_array_size(json_object_get(outcome, "edits"));
    story_headline(
        story,
        json_array_size(json_object_get(outcome, "commands"))
            ? say(arena,
                  "These fixes make the average edit %.0f%% cheaper: %s of CPU time, from %s.",
                  number_at(outcome, "edit_saving_percent"), time_at(edit, "after").text,
                  time_at(edit, "before").text)
            : headline(arena, outcome));
    if (count)
        story_line(
            story, INK_PLAIN,
            say(arena,
                "The average is %s, over %zu edit%s that each add a line to a function, in %s.",
                time_at(edit, "after").text, count, plural(count),
                json_is_true(json_object_get(outcome, "edits_from_history"))
                    ? "the files that git's history changes most"
                    : "your largest files"));
}

static void tell_head(struct story *story, const json_t *outcome) {
    const json_t *edit = json_object_get(outcome, "edit_ns");
    double percent = number_at(outcome, "edit_saving_percent");
    if (is_of_edits(outcome))
        tell_edits(story, outcome);
    else
        story_headline(story, headline(&story->arena, outcome));
    if (count_at(edit, "before") && !is_of_edits(outcome))
        story_line(story, INK_PLAIN,
                   say(&story->arena, "The average edit costs %.0f%% %s: %s, from %s.",
                       fabs(percent), percent < 0 ? "more" : "less", time_at(edit, "after").text,
                       time_at(edit, "before").text));
    if (text_at(outcome, "program")[0])
        story_line(story, INK_PLAIN,
                   say(&story->arena,
                       "A copy was patched and built with your own command, and the program is %s.",
                       text_at(outcome, "program")));
}

static struct quantity change_of(const json_t *fix, const char *key) {
    const json_t *pair = json_object_get(json_object_get(fix, "price"), key);
    struct quantity figure = {""};
    if (count_at(pair, "before"))
        snprintf(figure.text, sizeof figure.text, "%+.0f%%",
                 round(100 * (number_at(pair, "after") / number_at(pair, "before") - 1)) + 0.0);
    return figure;
}

/* That of its commit, which begins the file's name. */
static const char *number_of(struct arena *arena, const json_t *fix) {
    const char *file = path_last(text_at(fix, "patch"));
    return arena_copy_bytes(arena, file, strcspn(file, "-"));
}

static bool any_is_proved_with(const json_t *outcome, const char *key) {
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(outcome, "fixes"), index, fix) {
        if (has_status(fix, "verified") && json_is_true(json_object_get(fix, key)))
            return true;
    }
    return false;
}

static void tell_reach(struct story *story, const json_t *outcome) {
    if (any_is_proved_with(outcome, "narrows_installed_header"))
        story_line(story, INK_PLAIN,
                   "Some edits take includes out of installed headers, which code outside the "
                   "project may lean on. Their commits name them.");
    if (any_is_proved_with(outcome, "keeps_to_configurations"))
        story_line(story, INK_PLAIN,
                   "The changes to the build act only with the compiler and the build type that "
                   "you recorded.");
}

static void tell_rows(struct story *story, const json_t *outcome, bool are_trades, size_t most) {
    size_t count = 0;
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(outcome, "fixes"), index, fix) {
        if (!has_status(fix, "verified") || is_trade(fix) != are_trades || count++ >= most)
            continue;
        if (count == 1) {
            story_title(story, are_trades ? "Trades, which are in neither the total nor the patches"
                                          : "Proved");
            story_table(story, is_of_edits(outcome)
                                   ? LIST("saves", "share", "fix")
                                   : LIST("saves", "share", "an edit", "memory", "fix"));
        }
        const json_t *edit = json_object_get(json_object_get(fix, "price"), "edit_ns");
        uint64_t ns = is_of_edits(outcome)
                          ? time_less(count_at(edit, "before"), count_at(edit, "after"))
                          : count_at(fix, "measured_ns");
        struct quantity figures[] = {quantity_time(ns),
                                     quantity_share(ns, is_of_edits(outcome)
                                                            ? count_at(edit, "before")
                                                            : count_at(outcome, "cpu_ns")),
                                     change_of(fix, "edit_ns"), change_of(fix, "peak_rss_bytes")};
        story_row(story, figures,
                  are_trades
                      ? say(&story->arena, "%s: %s", text_at(fix, "name"), text_at(fix, "reason"))
                      : say(&story->arena, "%s %s: %s", number_of(&story->arena, fix),
                            text_at(fix, "kind"), text_at(fix, "subject")));
    }
    if (count > most)
        story_line(
            story, INK_PLAIN,
            say(&story->arena, "And %zu smaller one%s.", count - most, plural(count - most)));
}

static const char *sentence_on(struct arena *arena, const json_t *outcome, const json_t *fix) {
    const char *reason = text_at(fix, "reason");
    uint64_t ns = count_at(fix, "predicted_ns");
    const char *share =
        has_status(fix, "verified") || !ns
            ? ""
            : say(arena, " (%s predicted)", quantity_share(ns, count_at(outcome, "cpu_ns")).text);
    return say(arena, "%s %s%s%s%s%s", text_at(fix, "kind"), quote(arena, text_at(fix, "name")),
               share, reason[0] ? ": " : "", reason, has_suffix(reason, ".") ? "" : ".");
}

static int most_predicted_first(const void *left, const void *right) {
    return COMPARE(number_at(*(const json_t *const *)right, "predicted_ns"),
                   number_at(*(const json_t *const *)left, "predicted_ns"));
}

static void tell_left_out(struct story *story, const json_t *outcome) {
    VECTOR(const json_t *) fixes = {0};
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(outcome, "fixes"), index, fix) {
        if (!has_status(fix, "verified") && strcmp(text_at(fix, "kind"), "trade") != 0)
            VECTOR_PUSH(&fixes, fix);
    }
    VECTOR_SORT(&fixes, most_predicted_first);
    if (fixes.count)
        story_title(story, fixes.count > MOST_REASONS
                               ? say(&story->arena, "Left out: the largest of %zu", fixes.count)
                               : "Left out");
    for (size_t i = 0; i < fixes.count && i < MOST_REASONS; i++)
        story_bullet(story, INK_PLAIN, 0, sentence_on(&story->arena, outcome, fixes.items[i]));
    free(fixes.items);
}

static void tell_commands(struct story *story, const json_t *outcome) {
    const json_t *commands = json_object_get(outcome, "commands");
    if (json_array_size(commands))
        story_title(story, say(&story->arena, "To apply them, in %s", text_at(outcome, "top")));
    for (size_t i = 0; i < json_array_size(commands); i++)
        story_command(story, json_string_value(json_array_get(commands, i)));
    size_t count = 0;
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(outcome, "fixes"), index, fix) {
        if (!text_at(fix, "command")[0] || count++ >= MOST_TRADES)
            continue;
        if (count == 1)
            story_title(story, json_array_size(commands)
                                   ? "To take a trade too, one of these"
                                   : say(&story->arena, "To take a trade, one of these in %s",
                                         text_at(outcome, "top")));
        story_command(story, text_at(fix, "command"));
    }
}

struct story tuning_tell(const json_t *outcome) {
    struct story story = story_begin("tune");
    struct arena *arena = &story.arena;
    bool has_fixes = json_array_size(json_object_get(outcome, "commands")) > 0;
    const char *stopped = text_at(outcome, "stopped");
    tell_head(&story, outcome);
    tell_rows(&story, outcome, false, MOST_ROWS);
    tell_reach(&story, outcome);
    tell_rows(&story, outcome, true, MOST_TRADES);
    tell_left_out(&story, outcome);
    tell_commands(&story, outcome);
    story_paragraph(&story, INK_PLAIN,
                    say(arena, "%s has %sthe details. The trials took %s of CPU time%s.",
                        quote(arena, text_at(outcome, "folder")),
                        has_fixes ? "a commit for each fix, and " : "",
                        time_at(outcome, "used_ns").text,
                        has_fixes && stopped[0]
                            ? say(arena, ", and %s; another run goes on from there", stopped)
                            : ""));
    return story;
}

struct story tuning_tell_details(const json_t *outcome) {
    static const char *const titles[][2] = {
        {"verified", "What each does"}, {"rejected", "Rejected"}, {"untried", "Not tried"}};
    struct story story = story_begin("tune");
    tell_head(&story, outcome);
    tell_rows(&story, outcome, false, SIZE_MAX);
    tell_rows(&story, outcome, true, SIZE_MAX);
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        size_t count = 0;
        size_t index;
        const json_t *fix;
        json_array_foreach (json_object_get(outcome, "fixes"), index, fix) {
            if (!has_status(fix, titles[i][0]))
                continue;
            if (!count++)
                story_title(&story, titles[i][1]);
            story_paragraph(&story, INK_PLAIN, sentence_on(&story.arena, outcome, fix));
            if (text_at(fix, "shown")[0])
                story_command(&story, text_at(fix, "shown"));
        }
    }
    return story;
}
