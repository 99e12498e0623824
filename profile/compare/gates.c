#include "profile/compare/gates.h"

#include "profile/compare/figures.h"
#include "profile/util/prose.h"
#include "profile/util/quantities.h"

/* In percent of the base. Less is no verdict, unless a gate is finer; */
#define SMALLEST_CHANGE 0.5
/* and with no gate, "unchanged" is conclusive if the change cannot be more than this. */
#define WIDEST_UNCHANGED 2
/* A unit matters from this share of the build on, and this time. */
#define SMALLEST_UNIT 0.01
#define SMALLEST_UNIT_NS 50e6
/* Allocators and threads move a peak by less than this. */
#define SMALLEST_RISE_BYTES (16 << 20)
#define MOST_BUILDS 50

struct trial {
    const struct gates *gates;
    const struct comparison *comparison;
    struct arena arena;
    json_t *failures;     /* Of the gate at hand, */
    json_t *doubts;       /* and what it leaves undecided. */
    bool is_settled;      /* Some gate fails for certain. */
    double needed_builds; /* On each side, to settle all doubts; 0 if there are none. */
};

/* Notes how many builds would shrink the margin to `gap_ns`. */
static void doubt(struct trial *trial, struct estimate estimate, double gap_ns) {
    double shrinking = gap_ns > estimate.floor_ns
                           ? (estimate.margin_ns - estimate.floor_ns) / (gap_ns - estimate.floor_ns)
                           : INFINITY;
    trial->needed_builds = fmax(trial->needed_builds, pow(shrinking / trial->comparison->noise, 2));
}

/* A margin is two standard deviations. */
static double chance_of_excess(double excess_ns, double margin_ns) {
    return erfc(-M_SQRT2 * excess_ns / margin_ns) / 2;
}

static void try_time(struct trial *trial, const char *subject, struct estimate estimate,
                     double shown_ns, double whole_ns, double limit) {
    double limit_ns = limit / 100 * whole_ns;
    double excess_ns = estimate.delta_ns - limit_ns;
    double percent = percent_of(estimate.delta_ns, whole_ns);
    double margin = percent_of(estimate.margin_ns, whole_ns);
    if (excess_ns > estimate.margin_ns) {
        json_array_append_new(trial->failures,
                              json_sprintf("%s takes %.1f%% longer, and the limit is %g%%.",
                                           subject, percent, limit));
        trial->is_settled = true;
    } else if (excess_ns > 0 && shown_ns > limit_ns) {
        json_array_append_new(
            trial->failures,
            json_sprintf(
                "%s takes about %.1f%% longer, and the limit is %g%%. ccprof is %.0f%% sure "
                "that it is over the limit.",
                subject, percent, limit, 100 * chance_of_excess(excess_ns, estimate.margin_ns)));
        doubt(trial, estimate, excess_ns);
    } else if (excess_ns > -estimate.margin_ns) {
        json_array_append_new(
            trial->doubts,
            json_sprintf("%s changed by between %+.1f%% and %+.1f%%, and the limit is %g%%.%s",
                         subject, percent - margin, percent + margin, limit,
                         excess_ns > 0 ? " Only timing puts it over, and that may be noise." : ""));
        doubt(trial, estimate, fabs(excess_ns));
    }
}

static void try_unit(struct trial *trial, const struct unit_change *unit, enum gate gate) {
    const struct baseline_unit *base = unit->sides[SIDE_BASE];
    const struct baseline_unit *new = unit->sides[SIDE_NEW];
    double limit = trial->gates->percents[gate];
    double rise = (double)new->peak_rss_bytes - (double)base->peak_rss_bytes;
    /* Of many units whose whole time is priced, some would be over any limit by chance. */
    double shown_ns = unit_is_priced_whole(unit) ? 0 : estimate_shown_in_unit(unit);
    if (gate == GATE_UNIT && base->cpu_ns + unit->delta_ns >=
                                 fmax(SMALLEST_UNIT * trial->comparison->base_ns, SMALLEST_UNIT_NS))
        try_time(trial, quote(&trial->arena, new->title),
                 (struct estimate){unit->delta_ns, unit->margin_ns, unit->floor_ns}, shown_ns,
                 base->cpu_ns, limit);
    if (gate == GATE_MEMORY && base->peak_rss_bytes && rise > SMALLEST_RISE_BYTES &&
        rise * 100 > limit * (double)base->peak_rss_bytes) {
        trial->is_settled = true;
        json_array_append_new(
            trial->failures,
            json_sprintf(
                "The peak memory of %s rose by %.0f%%, from %s to %s, and the limit is %g%%.",
                quote(&trial->arena, new->title), percent_of(rise, (double)base->peak_rss_bytes),
                quantity_bytes(base->peak_rss_bytes).text, quantity_bytes(new->peak_rss_bytes).text,
                limit));
    }
}

static json_t *try_gate(struct trial *trial, enum gate gate, struct estimate change) {
    static const char *const names[GATE_COUNT] = {"fail-over", "fail-unit-over",
                                                  "fail-memory-over"};
    double limit = trial->gates->percents[gate];
    trial->failures = must(json_array());
    trial->doubts = must(json_array());
    if (gate == GATE_BUILD)
        try_time(trial, "The build", change,
                 estimate_shown_in_build(trial->comparison, trial->gates->count_added),
                 trial->comparison->base_ns, limit);
    VECTOR_FOR_EACH (unit, &trial->comparison->units) {
        if (gate != GATE_BUILD && !unit->replacement)
            try_unit(trial, unit, gate);
    }
    return must(json_pack("{ss sf so so}", "name", names[gate], "limit_percent", limit, "failures",
                          trial->failures, "undecided", trial->doubts));
}

void gates_try(const struct gates *gates, const struct comparison *comparison,
               struct estimate change, json_t *verdict) {
    struct trial trial = {.gates = gates, .comparison = comparison};
    json_t *tried = must(json_array());
    bool has_failed = false;
    bool is_over_limit = false;
    for (enum gate gate = 0; gate < GATE_COUNT; gate++) {
        if (gates->percents[gate] >= 0) {
            json_array_append_new(tried, try_gate(&trial, gate, change));
            has_failed |= json_array_size(trial.failures) > 0;
            is_over_limit |= gate == GATE_BUILD && has_failed;
        }
    }
    double limit = gates->percents[GATE_BUILD];
    double size_ns = fabs(change.delta_ns);
    bool has_changed =
        is_over_limit ||
        (size_ns > change.margin_ns &&
         size_ns * 100 >
             (limit < 0 ? SMALLEST_CHANGE : fmin(limit, SMALLEST_CHANGE)) * comparison->base_ns);
    double room_ns = WIDEST_UNCHANGED / 100.0 * comparison->base_ns - size_ns;
    if (!json_array_size(tried) && !has_changed && change.margin_ns > room_ns)
        doubt(&trial, change, fmax(size_ns, room_ns));

    /* A gate that fails for certain settles the matter. */
    bool is_conclusive = trial.is_settled || trial.needed_builds == 0;
    double builds = fmin(comparison->sides[SIDE_BASE]->builds, comparison->sides[SIDE_NEW]->builds);
    json_t *more = is_conclusive ? json_integer(0)
                   : trial.needed_builds > MOST_BUILDS
                       ? json_null()
                       : json_integer((json_int_t)fmax(1, ceil(trial.needed_builds) - builds));
    json_object_update_new(
        verdict,
        must(json_pack("{ss sb sb so so}", "verdict",
                       !has_changed          ? "unchanged"
                       : change.delta_ns > 0 ? "regressed"
                                             : "improved",
                       "passed", !has_failed && (is_conclusive || !gates->fail_inconclusive),
                       "conclusive", is_conclusive, "more_builds", more, "gates", tried)));
    arena_free(&trial.arena);
}
