#include "profile/render/verdict_sentences.h"

#include "profile/compare/figures.h"
#include "profile/query/report.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"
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

const char *verdict_failed_gate(const json_t *verdict) {
    size_t index;
    const json_t *gate;
    json_array_foreach (json_object_get(verdict, "gates"), index, gate) {
        if (json_array_size(json_object_get(gate, "failures")))
            return text_at(gate, "name");
    }
    return NULL;
}

/* With a gate, "regressed" heads only what fails it. */
static const char *judgement_of(struct arena *arena, const json_t *verdict, const char *subject) {
    const char *name = text_at(verdict, "verdict");
    const char *gate = verdict_failed_gate(verdict);
    bool has_gate = json_array_size(json_object_get(verdict, "gates")) > 0;
    bool has_passed = !json_is_false(json_object_get(verdict, "passed"));
    bool is_conclusive = json_is_true(json_object_get(verdict, "conclusive"));
    if (gate && !MATCHES(gate, "fail-over"))
        return say(arena, "A unit's %s %sregressed. %s changed by",
                   MATCHES(gate, "fail-unit-over") ? "compile time" : "peak memory",
                   is_conclusive ? "" : "probably ", subject);
    if (gate)
        return say(arena, "%s %sregressed:", subject, is_conclusive ? "" : "probably ");
    if (has_gate && !is_conclusive)
        return say(arena,
                   has_passed ? "%s passes, but may be over the limit:"
                              : "%s fails, since it may be over the limit:",
                   subject);
    if (!has_passed && !is_conclusive && MATCHES(name, "unchanged"))
        return say(arena, "%s fails, since it may have changed:", subject);
    if (MATCHES(name, "unchanged"))
        return say(arena,
                   is_conclusive ? "%s is about unchanged:" : "%s may have changed:", subject);
    return say(arena, "%s %s:", subject,
               has_gate && MATCHES(name, "regressed") ? "rose, within the limit" : name);
}

const char *verdict_headline(struct arena *arena, const json_t *verdict) {
    bool is_whole = number_at(verdict, "uncounted_ns") == 0;
    const char *subject =
        is_whole ? "Compile time" : "The compile time of the units that both sides have";
    const char *whole =
        is_whole ? ""
                 : say(arena, "; the whole build, with units added and removed: %s",
                       verdict_cost(arena, verdict, "whole_build_percent", "whole_build_ns"));
    if (MATCHES(text_at(verdict, "verdict"), "unchanged") &&
        json_is_true(json_object_get(verdict, "conclusive")) && !verdict_failed_gate(verdict) &&
        json_array_size(json_object_get(verdict, "causes")) == 0)
        return say(arena, "%s is unchanged%s", subject, whole);
    return say(arena, "%s %s, give or take %.1f points%s", judgement_of(arena, verdict, subject),
               verdict_cost(arena, verdict, "change_percent", "delta_ns"),
               number_at(verdict, "margin_percent"), whole);
}

const char *verdict_way_out(struct arena *arena, const json_t *verdict) {
    uint64_t more = count_at(verdict, "more_builds");
    return say(arena, "%s `ccprof try --base COMMIT` times both sides at once, and is more exact.",
               more ? say(arena,
                          "About %s more build%s of each side (`--base`, `--new`) would settle it.",
                          quantity_count(more).text, plural(more))
                    : "More builds are unlikely to settle it.");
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
