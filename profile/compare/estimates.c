#include "profile/compare/estimates.h"
#include "profile/compare/noise.h"

#include <math.h>

/* Units that take the place of others show a cause if they do this much more work. */
#define MORE_WORK 1.02

/* Units that have no counterpart, on each side. */
struct turnover {
    double delta_ns;
    double work[2];
    size_t counts[2];
};

static void add_pair(struct turnover *turnover, const struct unit_pair *pair) {
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        turnover->work[side] += pair->sides[side] ? (double)baseline_work(pair->sides[side]) : 0;
        turnover->counts[side] += pair->sides[side] != NULL;
    }
}

/* What goes and what comes are timed apart, so their difference may be noise alone. */
static double shown_in_turnover(const struct turnover *turnover) {
    bool has_grown = !turnover->counts[SIDE_BASE] ||
                     turnover->work[SIDE_NEW] > MORE_WORK * turnover->work[SIDE_BASE];
    return has_grown ? turnover->delta_ns : fmin(turnover->delta_ns, 0);
}

/* Another compiler changes every count, whether it is slower or not. */
double estimate_shown_in_unit(const struct unit_change *unit) {
    if (unit->replacement) {
        struct turnover turnover = {.delta_ns = unit->delta_ns};
        VECTOR_FOR_EACH (member, &unit->replacement->members)
            add_pair(&turnover, *member);
        return shown_in_turnover(&turnover);
    }
    if (unit->flags_act)
        return unit->delta_ns;
    return unit->has_changed && !unit->compiler ? unit->delta_ns : fmin(unit->delta_ns, 0);
}

double estimate_shown_in_build(const struct comparison *comparison, bool with_lone_units) {
    struct turnover turnover = {0};
    VECTOR_FOR_EACH (pair, &comparison->pairs) {
        if (with_lone_units && comparison_is_lone(comparison, pair)) {
            turnover.delta_ns += comparison_lone_ns(comparison, pair);
            add_pair(&turnover, pair);
        }
    }
    double shown_ns = shown_in_turnover(&turnover);
    VECTOR_FOR_EACH (unit, &comparison->units)
        shown_ns += estimate_shown_in_unit(unit);
    return shown_ns;
}

static double share_of_rest(const struct baseline_unit *unit) {
    double rest_ns = 0;
    VECTOR_FOR_EACH (part, &unit->parts)
        rest_ns += part->facts->name->kind == PART_PROCESS ? part->cpu_ns : 0;
    return rest_ns / fmax(unit->cpu_ns, 1);
}

struct estimate estimate_build(const struct comparison *comparison, bool with_lone_units) {
    struct estimate change = {comparison->delta_ns, comparison->margin_ns, comparison->floor_ns};
    double sides_ns[2] = {0};
    double rests_ns[2] = {0};
    double squares = 0;
    VECTOR_FOR_EACH (pair, &comparison->pairs) {
        if (!with_lone_units || !comparison_is_lone(comparison, pair))
            continue;
        enum side side = pair->sides[SIDE_NEW] != NULL;
        double ns = fabs(comparison_lone_ns(comparison, pair));
        sides_ns[side] += ns;
        squares += ns * ns;
        rests_ns[side] += ns * share_of_rest(pair->sides[side]);
    }
    double stake_ns = fmax(sides_ns[SIDE_BASE], sides_ns[SIDE_NEW]);
    double deviation_ns = hypot(comparison->error * stake_ns,
                                NOISE_OF_A_REST * fmax(rests_ns[SIDE_BASE], rests_ns[SIDE_NEW]));
    deviation_ns = hypot(deviation_ns, NOISE_OF_A_LONE_UNIT * sqrt(squares));
    double noise_ns =
        hypot(change.margin_ns - change.floor_ns, 2 * comparison->noise * deviation_ns);
    change.delta_ns += sides_ns[SIDE_NEW] - sides_ns[SIDE_BASE];
    change.floor_ns += comparison->bias * stake_ns;
    change.margin_ns = noise_ns + change.floor_ns;
    return change;
}
