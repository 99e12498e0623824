#include "profile/compare/verdict.h"

#include "profile/compare/cause_text.h"
#include "profile/compare/figures.h"
#include "profile/compare/lone_text.h"
#include "profile/compare/memory_causes.h"
#include "profile/compare/notes.h"
#include "profile/util/json_values.h"
#include "profile/util/prose.h"

/* Less than this share of the base is no cause, but part of the remainder. */
#define SMALLEST_CAUSE 0.002
/* A unit is not hit by a cause that costs it less than this, beside the one that is hit hardest. */
#define SMALLEST_HIT 0.02

struct judge {
    const struct comparison *comparison;
    struct arena arena;
    VECTOR(json_t *) causes;
    struct map by_name;
};

/* Counts and times both can point at one name. Returns the cause's list of units. */
static json_t *add_cause(struct judge *judge, struct described_cause text, double delta_ns) {
    json_t **cause =
        map_get(&judge->by_name, say(&judge->arena, "%d %s %s %s:%u", delta_ns > 0, text.kind,
                                     text.name, text.file ? text.file : "", text.line));
    if (!*cause) {
        *cause = must(json_pack(
            "{ss ss ss* so* si si ss ss s[]}", "kind", text.kind, "name", text.name, "file",
            text.file, "line", text.line ? json_integer(text.line) : NULL, "delta_ns", 0, "percent",
            0, "summary", text.summary, "advice", text.advice, "units"));
        VECTOR_PUSH(&judge->causes, *cause);
    }
    delta_ns += number_at(*cause, "delta_ns");
    json_object_set_new(*cause, "delta_ns", json_integer(rounded_ns(delta_ns)));
    json_object_set_new(*cause, "percent",
                        json_real(percent_of(delta_ns, judge->comparison->base_ns)));
    return json_object_get(*cause, "units");
}

static void list_units(const struct cause *cause, json_t *units) {
    const struct replacement *replacement = cause->unit->replacement;
    for (size_t i = 0; replacement && i < replacement->members.count; i++) {
        const struct baseline_unit *unit = replacement->members.items[i]->sides[SIDE_NEW];
        if (unit && !baseline_is_link(unit))
            json_array_append_new(units, json_string(unit->title));
    }
    for (size_t i = json_array_size(units);
         i < cause->units.count &&
         cause->units.items[i].delta_ns / cause->units.items[0].delta_ns > SMALLEST_HIT;
         i++)
        json_array_append_new(units,
                              json_string(cause->units.items[i].unit->sides[SIDE_NEW]->title));
}

static void add_causes(struct judge *judge) {
    const struct comparison *comparison = judge->comparison;
    struct map causes = causes_find(comparison);
    VECTOR_FOR_EACH (item, &causes.values) {
        const struct cause *cause = *item;
        if (fabs(cause->delta_ns) >= SMALLEST_CAUSE * comparison->base_ns)
            list_units(cause,
                       add_cause(judge,
                                 cause_text(&judge->arena, comparison->sides[SIDE_NEW], cause),
                                 cause->delta_ns));
    }
    causes_free(&causes);
    if (comparison->drift_ns == 0)
        return;
    struct described_cause text = {
        .kind = "flags",
        .name = "all work",
        .summary = say(&judge->arena,
                       "The same work takes %.2f times as long, and the machine accounts for %.2f.",
                       comparison->scale, comparison->machine_scale),
        .advice = comparison->drift_ns > 0 ? "Look for another build of the compiler, or for a "
                                             "library or an allocator that it loads."
                                           : ""};
    add_cause(judge, text, comparison->drift_ns);
}

static void add_lone_causes(struct judge *judge) {
    const struct comparison *comparison = judge->comparison;
    lone_groups groups = lone_units_find(comparison);
    VECTOR_FOR_EACH (group, &groups) {
        struct described_cause text =
            lone_text(&judge->arena, comparison->sides[group->side], group);
        double delta_ns = 0;
        VECTOR_FOR_EACH (member, &group->members)
            delta_ns += comparison_lone_ns(comparison, *member);
        json_t *units = add_cause(judge, text, delta_ns);
        VECTOR_FOR_EACH (member, &group->members) {
            const struct baseline_unit *unit = (*member)->sides[group->side];
            if (unit == group->root || !baseline_is_link(unit))
                json_array_append_new(units, json_string(unit->title));
        }
    }
    lone_units_free(&groups);
}

/* Those in the direction of the whole change come first. */
static int likeliest_first(const void *left, const void *right, void *sign) {
    double times[2];
    for (int i = 0; i < 2; i++) {
        times[i] = *(double *)sign * number_at(*(json_t *const *)(i ? right : left), "delta_ns");
    }
    if ((times[0] > 0) != (times[1] > 0))
        return COMPARE(times[1], times[0]);
    return COMPARE(fabs(times[1]), fabs(times[0]));
}

static json_t *sorted_causes(struct judge *judge, double direction) {
    if (judge->causes.count)
        qsort_r(judge->causes.items, judge->causes.count, sizeof(void *), likeliest_first,
                &(double){direction < 0 ? -1 : 1});
    json_t *causes = must(json_array());
    VECTOR_FOR_EACH (cause, &judge->causes)
        json_array_append_new(causes, *cause);
    free(judge->causes.items);
    return causes;
}

static json_t *describe_side(const struct baseline *side) {
    return must(json_pack("{si sI sI sI ss}", "builds", (int)side->builds, "units",
                          (json_int_t)side->units.count, "cpu_ns",
                          rounded_ns(baseline_cpu_ns(side)), "wall_ns", (json_int_t)side->wall_ns,
                          "folder", side->folder));
}

static double sum_of(const json_t *rows) {
    double sum_ns = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum_ns += number_at(json_array_get(rows, i), "delta_ns");
    return sum_ns;
}

json_t *verdict_make(const struct comparison *comparison, const struct gates *gates) {
    struct judge judge = {comparison, .by_name = MAP_OF(json_t *)};
    add_causes(&judge);
    if (gates->count_added)
        add_lone_causes(&judge);
    struct estimate whole = estimate_build(comparison, true);
    struct estimate change = gates->count_added ? whole : estimate_build(comparison, false);
    json_t *verdict = must(json_pack("{si}", "version", DIFF_VERSION));
    gates_try(gates, comparison, change, verdict);
    notes_add(comparison, gates->count_added, verdict);

    json_t *causes = sorted_causes(&judge, change.delta_ns);
    const json_t *units = json_object_get(verdict, "units");
    double uncounted_ns = gates->count_added ? 0
                                             : sum_of(json_object_get(units, "added")) +
                                                   sum_of(json_object_get(units, "removed"));
    double remainder_ns = (double)rounded_ns(whole.delta_ns) - sum_of(causes) - uncounted_ns;
    const struct {
        const char *percent_key;
        const char *time_key;
        double ns;
    } figures[] = {{"change_percent", "delta_ns", change.delta_ns},
                   {"margin_percent", "margin_ns", change.margin_ns},
                   {"whole_build_percent", "whole_build_ns", whole.delta_ns},
                   {"whole_build_margin_percent", "whole_build_margin_ns", whole.margin_ns},
                   {"uncounted_percent", "uncounted_ns", uncounted_ns},
                   {"remainder_percent", "remainder_ns", remainder_ns}};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        json_object_set_new(verdict, figures[i].percent_key,
                            json_real(percent_of(figures[i].ns, comparison->base_ns)));
        json_object_set_new(verdict, figures[i].time_key, json_integer(rounded_ns(figures[i].ns)));
    }
    json_object_update_new(
        verdict,
        must(json_pack("{sf so so so}", "scale", round(comparison->machine_scale * 1000) / 1000,
                       "base", describe_side(comparison->sides[SIDE_BASE]), "new",
                       describe_side(comparison->sides[SIDE_NEW]), "causes", causes)));
    json_object_set_new(verdict, "memory_causes", memory_causes_find(&comparison->pairs));
    map_free(&judge.by_name);
    arena_free(&judge.arena);
    return verdict;
}
