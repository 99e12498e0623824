#include "profile/render/memory_text.h"

#include "profile/query/report.h"
#include "profile/render/repository.h"
#include "profile/render/verdict_sentences.h"
#include "profile/util/json_values.h"

#define MOST_HOLDERS_NAMED 3

static const char *holders_of(struct arena *arena, const json_t *build) {
    const json_t *holders = json_object_get(build, "peak_jobs");
    size_t named = json_array_size(holders);
    named = named < MOST_HOLDERS_NAMED ? named : MOST_HOLDERS_NAMED;
    uint64_t more = time_less(count_at(build, "jobs_at_peak"), named);
    const char *text = "";
    for (size_t i = 0; i < named; i++) {
        const json_t *holder = json_array_get(holders, i);
        text = say(arena, "%s%s%s (%s)", text,
                   !i                        ? ", with "
                   : i + 1 == named && !more ? " and "
                                             : ", ",
                   quote(arena, text_at(holder, "name")),
                   quantity_bytes(count_at(holder, "bytes")).text);
    }
    return more ? say(arena, "%s and %s more", text, quantity_count(more).text) : text;
}

void memory_text_overview(const struct terminal *terminal, const json_t *build) {
    struct arena arena = {0};
    if (count_at(build, "peak_rss_bytes"))
        terminal_paragraph(terminal, "", INK_PLAIN, "Memory peaked at up to %s%s.",
                           quantity_bytes(count_at(build, "peak_rss_bytes")).text,
                           count_at(build, "compiles") + count_at(build, "links") > 1
                               ? holders_of(&arena, build)
                               : "");
    uint64_t jobs = count_at(build, "held_jobs");
    uint64_t stops = count_at(build, "stopped_runs");
    if (jobs)
        terminal_paragraph(
            terminal, "", INK_PLAIN,
            "For the limit of %s, %s job%s held back for %s in all, which is in no unit's time.%s",
            quantity_bytes(count_at(build, "memory_limit_bytes")).text, quantity_count(jobs).text,
            jobs == 1 ? " was" : "s were", quantity_time(count_at(build, "held_ns")).text,
            stops ? say(&arena, " Nor is the %s of CPU time in %s run%s that had to be stopped.",
                        quantity_time(count_at(build, "stopped_cpu_ns")).text,
                        quantity_count(stops).text, plural(stops))
                  : "");
    arena_free(&arena);
}

void memory_text_remarks(struct terminal_table *lines, const json_t *row) {
    uint64_t stops = count_at(row, "stopped_runs");
    AUTO_FREE char *stopped =
        text_format(", and stopped %s time%s", quantity_count(stops).text, plural(stops));
    if (count_at(row, "held_ns"))
        terminal_add_row(lines, INK_FAINT, "held back for %s for lack of memory%s",
                         quantity_time(count_at(row, "held_ns")).text, stops ? stopped : "")
            ->indent = 2;
    const char *kind = strcmp(text_at(row, "kind"), RAISER_REST) == 0 ? "" : text_at(row, "kind");
    const char *asker = text_at(row, "asked_by");
    const char *step = text_at(row, "step");
    if (count_at(row, "of_bytes"))
        terminal_add_row(lines, INK_FAINT, "%s%sin %s%s%s%s%s", kind, kind[0] ? " " : "",
                         text_at(row, "unit"), asker[0] ? ", for " : "", asker,
                         step[0] ? ", chiefly in " : "", step)
            ->indent = 2;
}

void memory_text_tell_causes(struct story *story, const json_t *outcome, size_t top) {
    struct arena *arena = &story->arena;
    const json_t *causes = json_object_get(outcome, "memory_causes");
    size_t count = json_array_size(causes);
    if (count)
        story_title(story, "More memory");
    for (size_t i = 0; i < count && (i < top || !top); i++) {
        const json_t *cause = json_array_get(causes, i);
        const char *place = verdict_place(arena, cause);
        uint64_t rise = time_less(count_at(cause, "new_bytes"), count_at(cause, "base_bytes"));
        story_card(story,
                   (struct card){
                       say(arena, "+%s", quantity_share(rise, count_at(cause, "base_bytes")).text),
                       say(arena, "+%s", quantity_bytes(rise).text), place,
                       place ? repository_link(arena, outcome, cause) : NULL, "",
                       text_at(cause, "summary")});
    }
    if (top && count > top)
        story_paragraph(story, INK_FAINT,
                        say(arena, "There are %zu more (`--top 0`).", count - top));
}
