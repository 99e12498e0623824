#include "profile/diff/verdict.h"

#include "profile/diff/cause_words.h"

#include "profile/report/report.h"
#include "profile/util/words.h"

#include <math.h>

/* As shares of the base. Less is no verdict, unless a gate is finer; and is no cause. */
#define SMALLEST_CHANGE 0.005
#define SMALLEST_CAUSE 0.002
/* A unit is not hit by a cause that costs it less than this, beside the one that is hit hardest. */
#define SMALLEST_HIT 0.02
/* A unit matters from this share of the build on, and this time. */
#define SMALLEST_UNIT 0.01
#define SMALLEST_UNIT_NS 50e6
/* Allocators and threads move a peak by less than this. */
#define SMALLEST_RISE_BYTES (16 << 20)
#define MOST_NAMED 3

enum listing {
    ADDED,
    REMOVED,
    RENAMED,
    CACHED,
    LISTING_COUNT
};

struct judge {
    const struct comparison *comparison;
    const struct gates *gates;
    struct arena arena;
    VECTOR(json_t *) causes;
    struct map by_name;
    json_t *listings[LISTING_COUNT];
    json_t *notes;
    double delta_ns;
    double margin_ns;
};

static double percent_of(double part, double whole) {
    return round(part / fmax(whole, 1) * 10000) / 100 + 0.0;
}

static json_int_t whole_ns(double ns) {
    return (json_int_t)fmax(fmin(ns, 0x1p62), -0x1p62);
}

/* Counts and times both can point at one name. Returns the cause's list of units. */
static json_t *add_cause(struct judge *judge, struct cause_words words, double delta_ns) {
    json_t **cause = map_get(&judge->by_name,
                             say(&judge->arena, "%d %s %s", delta_ns > 0, words.kind, words.name));
    if (!*cause) {
        *cause = must(json_pack("{ss ss si si ss ss s[]}", "kind", words.kind, "name", words.name,
                                "delta_ns", 0, "percent", 0, "summary", words.summary, "advice",
                                words.advice, "units"));
        VECTOR_PUSH(&judge->causes, *cause);
    }
    delta_ns += json_number_value(json_object_get(*cause, "delta_ns"));
    json_object_set_new(*cause, "delta_ns", json_integer(whole_ns(delta_ns)));
    json_object_set_new(*cause, "percent",
                        json_real(percent_of(delta_ns, judge->comparison->base_ns)));
    return json_object_get(*cause, "units");
}

static void add_causes(struct judge *judge) {
    struct map causes = causes_find(judge->comparison);
    VECTOR_FOR_EACH (item, &causes.values) {
        const struct cause *cause = *item;
        if (fabs(cause->delta_ns) < SMALLEST_CAUSE * judge->comparison->base_ns)
            continue;
        json_t *units = add_cause(judge, cause_words(&judge->arena, cause), cause->delta_ns);
        for (size_t i = json_array_size(units);
             i < cause->units.count &&
             cause->units.items[i].delta_ns / cause->units.items[0].delta_ns > SMALLEST_HIT;
             i++)
            json_array_append_new(units,
                                  json_string(cause->units.items[i].unit->sides[SIDE_NEW]->title));
    }
    causes_free(&causes);
}

static void add_lone_unit(struct judge *judge, const struct baseline_unit *unit, enum side side) {
    const struct comparison *comparison = judge->comparison;
    bool is_link = baseline_is_link(unit);
    bool is_cached = baseline_has_cached(comparison->sides[!side], unit);
    double delta_ns = side == SIDE_NEW ? unit->cpu_ns / comparison->scale : -unit->cpu_ns;
    json_array_append_new(judge->listings[is_cached          ? CACHED
                                          : side == SIDE_NEW ? ADDED
                                                             : REMOVED],
                          json_pack("{ss ss sI}", "name", unit->name, "title", unit->title,
                                    "delta_ns", whole_ns(delta_ns)));
    if (is_cached || !judge->gates->count_added)
        return;
    const char *summary = say(&judge->arena, "%s%s is %s.", is_link ? "The link of " : "",
                              quote(&judge->arena, unit->title), side == SIDE_NEW ? "new" : "gone");
    json_array_append_new(
        add_cause(judge, (struct cause_words){"unit", unit->name, summary, ""}, delta_ns),
        json_string(unit->title));
    judge->delta_ns += delta_ns;
    judge->margin_ns = hypot(judge->margin_ns, 0.2 * delta_ns);
}

static void note(struct judge *judge, const char *sentence) {
    json_array_append_new(judge->notes, json_string(sentence));
}

static void note_listing(struct judge *judge, enum listing listing, const char *what,
                         const char *meaning) {
    struct arena *arena = &judge->arena;
    size_t count = json_array_size(judge->listings[listing]);
    const char *names = "";
    double delta_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *unit = json_array_get(judge->listings[listing], i);
        delta_ns += json_number_value(json_object_get(unit, "delta_ns"));
        const char *was = listing == RENAMED
                              ? say(arena, " (was %s)", quote(arena, report_text(unit, "was")))
                              : "";
        if (i < MOST_NAMED)
            names = say(arena, "%s%s%s%s", names, i ? ", " : "",
                        quote(arena, report_text(unit, "title")), was);
    }
    const char *cost =
        listing == RENAMED
            ? ""
            : say(arena, " (%s, %s)", quantity_time((uint64_t)whole_ns(fabs(delta_ns))).text,
                  quantity_share((uint64_t)whole_ns(fabs(delta_ns)),
                                 (uint64_t)whole_ns(judge->comparison->base_ns))
                      .text);
    if (count)
        note(judge, say(arena, "%zu unit%s %s%s%s: %s%s.", count, count == 1 ? " was" : "s were",
                        what, cost, meaning, names,
                        count > MOST_NAMED ? say(arena, " and %zu more", count - MOST_NAMED) : ""));
}

static void add_listings(struct judge *judge) {
    VECTOR_FOR_EACH (pair, &judge->comparison->pairs) {
        const struct baseline_unit *base = pair->sides[SIDE_BASE];
        const struct baseline_unit *new = pair->sides[SIDE_NEW];
        assert(base || new);
        if (!base || !new)
            add_lone_unit(judge, new ? new : base, new ? SIDE_NEW : SIDE_BASE);
        else if (pair->is_renamed)
            json_array_append_new(
                judge->listings[RENAMED],
                json_pack("{ss ss ss}", "name", new->name, "title", new->title, "was", base->name));
    }
    const char *meaning =
        judge->gates->count_added ? "" : ", which counts only with `--count-added`";
    note_listing(judge, ADDED, "added", meaning);
    note_listing(judge, REMOVED, "removed", meaning);
    note_listing(judge, RENAMED, "renamed", "");
    note_listing(judge, CACHED, "taken from a cache on one side", ", and cannot be compared");
}

static void note_settings(struct judge *judge) {
    struct arena *arena = &judge->arena;
    struct map counts = MAP_OF(size_t);
    VECTOR_FOR_EACH (unit, &judge->comparison->units) {
        const struct baseline_unit *const *sides = unit->sides;
        if (unit->compiler)
            ++*(size_t *)map_get(&counts,
                                 say(arena, "The %s differs (%s)",
                                     baseline_is_link(sides[SIDE_NEW]) ? "linker" : "compiler",
                                     quote(arena, unit->compiler)));
        if (unit->flags)
            ++*(size_t *)map_get(&counts,
                                 say(arena, "The flags differ (%s)", quote(arena, unit->flags)));
        if (baseline_is_crate(sides[SIDE_NEW]) &&
            strcmp(sides[SIDE_BASE]->variant, sides[SIDE_NEW]->variant) != 0)
            ++*(size_t *)map_get(&counts,
                                 say(arena, "The version of %s differs (%s)",
                                     quote(arena, sides[SIDE_NEW]->name),
                                     quote(arena, say(arena, "%s -> %s", sides[SIDE_BASE]->variant,
                                                      sides[SIDE_NEW]->variant))));
    }
    for (size_t i = 0; i < counts.values.count && i < 4 * MOST_NAMED; i++) {
        size_t count = *(size_t *)counts.values.items[i];
        note(judge, say(arena, "%s in %zu unit%s.", map_key(&counts, counts.values.items[i]), count,
                        plural(count)));
    }
    if (counts.values.count > 4 * MOST_NAMED)
        note(judge, say(arena, "There are %zu more such differences.",
                        counts.values.count - 4 * MOST_NAMED));
    map_free(&counts);
    if (!judge->comparison->has_yardstick)
        note(judge, "Too little work is the same on both sides to correct for the machine's speed, "
                    "so the margin is wide.");
}

static bool exceeds(double delta, double margin, double whole, double percent) {
    return delta > margin && delta * 100 > percent * whole;
}

/* A sentence if the unit fails the gate, or else NULL. */
static const char *try_unit(struct judge *judge, const struct unit_change *unit, enum gate gate) {
    const struct baseline_unit *base = unit->sides[SIDE_BASE];
    const struct baseline_unit *new = unit->sides[SIDE_NEW];
    double limit = judge->gates->percents[gate];
    double rise = (double)new->peak_rss_bytes - (double)base->peak_rss_bytes;
    bool matters = base->cpu_ns + unit->delta_ns >=
                   fmax(SMALLEST_UNIT * judge->comparison->base_ns, SMALLEST_UNIT_NS);
    if (gate == GATE_UNIT && matters &&
        exceeds(unit->delta_ns, unit->margin_ns, base->cpu_ns, limit))
        return say(&judge->arena, "%s takes %.0f%% longer, and the limit is %g%%.",
                   quote(&judge->arena, new->title), percent_of(unit->delta_ns, base->cpu_ns),
                   limit);
    if (gate == GATE_MEMORY && base->peak_rss_bytes &&
        exceeds(rise, SMALLEST_RISE_BYTES, (double)base->peak_rss_bytes, limit))
        return say(&judge->arena,
                   "The peak memory of %s rose by %.0f%%, from %s to %s, and the limit is %g%%.",
                   quote(&judge->arena, new->title), percent_of(rise, (double)base->peak_rss_bytes),
                   quantity_bytes(base->peak_rss_bytes).text,
                   quantity_bytes(new->peak_rss_bytes).text, limit);
    return NULL;
}

static json_t *try_gate(struct judge *judge, enum gate gate) {
    static const char *const names[GATE_COUNT] = {"fail-over", "fail-unit-over",
                                                  "fail-memory-over"};
    double limit = judge->gates->percents[gate];
    json_t *failures = must(json_array());
    if (gate == GATE_BUILD &&
        exceeds(judge->delta_ns, judge->margin_ns, judge->comparison->base_ns, limit))
        json_array_append_new(
            failures, json_sprintf("The build takes %.1f%% longer, and the limit is %g%%.",
                                   percent_of(judge->delta_ns, judge->comparison->base_ns), limit));
    VECTOR_FOR_EACH (unit, &judge->comparison->units) {
        const char *failure = try_unit(judge, unit, gate);
        if (failure)
            json_array_append_new(failures, json_string(failure));
    }
    return must(
        json_pack("{ss sf so}", "name", names[gate], "limit_percent", limit, "failures", failures));
}

/* Those in the direction of the whole change come first. */
static int likeliest_first(const void *left, const void *right, void *sign) {
    double times[2];
    for (int i = 0; i < 2; i++) {
        times[i] =
            *(double *)sign *
            json_number_value(json_object_get(*(json_t *const *)(i ? right : left), "delta_ns"));
    }
    if ((times[0] > 0) != (times[1] > 0))
        return COMPARE(times[1], times[0]);
    return COMPARE(fabs(times[1]), fabs(times[0]));
}

static json_t *sorted_causes(struct judge *judge) {
    if (judge->causes.count)
        qsort_r(judge->causes.items, judge->causes.count, sizeof(void *), likeliest_first,
                &(double){judge->delta_ns < 0 ? -1 : 1});
    json_t *causes = must(json_array());
    VECTOR_FOR_EACH (cause, &judge->causes)
        json_array_append_new(causes, *cause);
    free(judge->causes.items);
    return causes;
}

static json_t *describe_side(const struct baseline *side) {
    double cpu_ns = 0;
    VECTOR_FOR_EACH (unit, &side->units)
        cpu_ns += (*unit)->cpu_ns;
    return must(json_pack("{si sI sI sI}", "builds", (int)side->builds, "units",
                          (json_int_t)side->units.count, "cpu_ns", whole_ns(cpu_ns), "wall_ns",
                          (json_int_t)side->wall_ns));
}

static const char *name_verdict(const struct judge *judge) {
    double limit = judge->gates->percents[GATE_BUILD];
    double least = limit < 0 ? SMALLEST_CHANGE * 100 : fmin(limit, SMALLEST_CHANGE * 100);
    if (!exceeds(fabs(judge->delta_ns), judge->margin_ns, judge->comparison->base_ns, least))
        return "unchanged";
    return judge->delta_ns > 0 ? "regressed" : "improved";
}

json_t *verdict_make(const struct comparison *comparison, const struct gates *gates) {
    struct judge judge = {comparison,
                          gates,
                          .by_name = MAP_OF(json_t *),
                          .notes = json_array(),
                          .delta_ns = comparison->delta_ns,
                          .margin_ns = comparison->margin_ns};
    for (size_t i = 0; i < LISTING_COUNT; i++)
        judge.listings[i] = json_array();
    add_causes(&judge);
    note_settings(&judge);
    add_listings(&judge);
    json_t *tried = must(json_array());
    bool has_passed = true;
    for (enum gate gate = 0; gate < GATE_COUNT; gate++) {
        json_t *outcome = gates->percents[gate] < 0 ? NULL : try_gate(&judge, gate);
        has_passed &= json_array_size(json_object_get(outcome, "failures")) == 0;
        json_array_append_new(tried, outcome);
    }
    json_t *verdict = must(json_pack(
        "{si ss sb sf sf sI sf so so so so s{so so so so} so}", "version", DIFF_VERSION, "verdict",
        name_verdict(&judge), "passed", has_passed, "change_percent",
        percent_of(judge.delta_ns, comparison->base_ns), "margin_percent",
        percent_of(judge.margin_ns, comparison->base_ns), "delta_ns", whole_ns(judge.delta_ns),
        "scale", round(comparison->scale * 1000) / 1000, "base",
        describe_side(comparison->sides[SIDE_BASE]), "new",
        describe_side(comparison->sides[SIDE_NEW]), "gates", tried, "causes", sorted_causes(&judge),
        "units", "added", judge.listings[ADDED], "removed", judge.listings[REMOVED], "renamed",
        judge.listings[RENAMED], "cached", judge.listings[CACHED], "notes", judge.notes));
    map_free(&judge.by_name);
    arena_free(&judge.arena);
    return verdict;
}
