#include "profile/render/verdict_sentences.h"

#include "profile/compare/figures.h"
#include "profile/query/report.h"
#include "profile/util/json_values.h"
#include "profile/util/prose.h"

#define MOST_UNITS_NAMED 3

const char *verdict_time(struct arena *arena, double delta_ns) {
    return say(arena, "%s%s", delta_ns < 0 ? "-" : "+",
               quantity_time((uint64_t)fabs(delta_ns)).text);
}

const char *verdict_cost(struct arena *arena, const json_t *row, const char *percent_key,
                         const char *time_key) {
    return say(arena, "%+.1f%% (%s)", number_at(row, percent_key),
               verdict_time(arena, number_at(row, time_key)));
}

const char *verdict_headline(struct arena *arena, const json_t *verdict) {
    const char *name = text_at(verdict, "verdict");
    bool is_unchanged = strcmp(name, "unchanged") == 0;
    bool is_conclusive = json_is_true(json_object_get(verdict, "conclusive"));
    const char *whole =
        number_at(verdict, "uncounted_ns") == 0
            ? ""
            : say(arena, "; the whole build, with units added and removed: %s",
                  verdict_cost(arena, verdict, "whole_build_percent", "whole_build_ns"));
    if (is_unchanged && is_conclusive && json_array_size(json_object_get(verdict, "causes")) == 0)
        return say(arena, "Compile time is unchanged%s", whole);
    return say(arena, "%s %s: %s, give or take %.1f%%%s",
               is_unchanged && !is_conclusive ? "ccprof cannot tell whether compile time"
                                              : "Compile time",
               !is_unchanged   ? name
               : is_conclusive ? "is about unchanged"
                               : "changed",
               verdict_cost(arena, verdict, "change_percent", "delta_ns"),
               number_at(verdict, "margin_percent"), whole);
}

const char *verdict_way_out(struct arena *arena, const json_t *verdict) {
    uint64_t more = count_at(verdict, "more_builds");
    return more ? say(arena,
                      "About %s more build%s of each side (`--base`, `--new`) would settle it.",
                      quantity_count(more).text, plural(more))
                : "More builds are unlikely to settle it, since the limit is too near for what can "
                  "be measured here.";
}

const char *verdict_sum(struct arena *arena, const json_t *verdict) {
    double whole = number_at(verdict, "whole_build_percent");
    double uncounted = number_at(verdict, "uncounted_percent");
    double remainder = number_at(verdict, "remainder_percent");
    return say(
        arena, "The whole build's %+.1f%% is %+.1f%% from the causes%s and a remainder of %+.1f%%.",
        whole, whole - uncounted - remainder,
        uncounted != 0 ? say(arena, ", %+.1f%% from units added and removed,", uncounted) : "",
        remainder);
}

static const char *units_of(struct arena *arena, const json_t *cause) {
    const json_t *units = json_object_get(cause, "units");
    size_t count = json_array_size(units);
    if (count == 0 ||
        (count == 1 && strstr(text_at(cause, "summary"),
                              quote(arena, json_string_value(json_array_get(units, 0))))))
        return "";
    const char *text =
        count == 1 ? " In " : say(arena, " In %s units: ", quantity_count(count).text);
    /* A source can be compiled for several targets. */
    struct map times = MAP_OF(size_t);
    for (size_t i = 0; i < count; i++)
        ++*(size_t *)map_get(&times, json_string_value(json_array_get(units, i)));
    for (size_t i = 0; i < times.values.count && i < MOST_UNITS_NAMED; i++) {
        const size_t *its = times.values.items[i];
        text = say(arena, "%s%s%s%s", text, i ? ", " : "", quote(arena, map_key(&times, its)),
                   *its > 1 ? say(arena, " (%s times)", quantity_count(*its).text) : "");
        count -= *its;
    }
    map_free(&times);
    return count ? say(arena, "%s and %s more.", text, quantity_count(count).text)
                 : say(arena, "%s.", text);
}

const char *verdict_cause(struct arena *arena, const json_t *cause) {
    return say(arena, "%s%s", text_at(cause, "summary"), units_of(arena, cause));
}

const char *verdict_place(struct arena *arena, const json_t *cause) {
    unsigned long long line = count_at(cause, "line");
    return line ? quote(arena, say(arena, "%s:%llu", text_at(cause, "file"), line)) : NULL;
}
