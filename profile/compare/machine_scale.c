#include "profile/compare/machine_scale.h"

#include "profile/compare/noise.h"
#include "profile/toolchain/flags.h"
#include <math.h>

/* A unit's own scale counts as much as the build's once it has this much unchanged work. */
#define OWN_SCALE_NS 100e6
/* As shares of the build: less unchanged work says nothing of the machine, and less than the second
 * little.
 */
#define LEAST_UNCHANGED 0.03
#define ENOUGH_UNCHANGED 0.15
/* No name weighs more than the one of this rank, so that it cannot outvote the others. */
#define FEWEST_NAMES 3
/* A part that is this many times off the median has changed, whatever its measures say. */
#define OUTLIER 2.0
/* Even -O2 brings a few headers of its own. */
#define OTHER_SOURCE_SHARE 0.1
/* The scale is not the machine's if it is so many deviations from the probe; or, with no probe,
 * if it is so many times from 1. */
#define MOST_DEVIATIONS 4
#define WIDEST_MACHINES 8.0
/* Neighbours are seldom at their worst for as long as so many samples take. */
#define MANY_SAMPLES 60

/* One name's unchanged work in all units. */
struct mark {
    double times_ns[2];
    double weight;
};

typedef VECTOR(struct mark *) mark_list;

/* A guess at the scale that owes nothing to the compiler. */
struct reference {
    double log_scale;
    double error;
    double bias;
    double tolerance;
};

/* Whether headers or items came or went. The count of a phase does not show that. */
static bool reads_other_source(const struct unit_change *unit) {
    double all_ns = 0;
    double lone_ns = 0;
    VECTOR_FOR_EACH (change, &unit->parts) {
        enum part_kind kind = change_name(change)->kind;
        double ns = kind == PART_HEADER || kind == PART_ITEM
                        ? change_time(change, SIDE_BASE) + change_time(change, SIDE_NEW)
                        : 0;
        all_ns += ns;
        lone_ns += change->sides[SIDE_BASE] && change->sides[SIDE_NEW] ? 0 : ns;
    }
    return lone_ns > OTHER_SOURCE_SHARE * all_ns;
}

/* Starting and ending a compiler slows in its own way under load, and is left out. */
static void choose_parts(struct unit_change *unit) {
    bool has_inside = baseline_has_inside(unit->sides[SIDE_NEW]);
    bool is_whole = unit_is_priced_whole(unit);
    /* An option leaves only the front end, less its making of IR, to go by. */
    bool goes_by_phases =
        unit->flags_act && !(unit->reach & FLAGS_SOURCE) && !reads_other_source(unit);
    VECTOR_FOR_EACH (change, &unit->parts) {
        enum part_kind kind = change_name(change)->kind;
        bool counts = kind == PART_PROCESS ? !has_inside && !is_whole
                      : part_is_rest(kind)
                          ? !unit->has_changed && !is_whole
                          : kind < PART_PROCESS && !(unit->flags_act && part_is_in_back_end(kind));
        if (goes_by_phases)
            counts = kind == PART_PHASE && !change_direction(change, MEASURE_WORK) &&
                     !strcasestr(change_name(change)->text, "codegen");
        change->is_unchanged_work = counts && !unit->compiler && !change->has_changed &&
                                    change->delta_ns == 0 &&
                                    unit->scopes_ns[part_is_in_back_end(kind)] == 0;
    }
}

/* A part with no name stands by itself. */
static struct mark *mark_of(struct map *marks, const struct part_change *change) {
    const void *key = change_name(change)->text[0] ? change_name(change) : (const void *)change;
    return map_get_bytes(marks, &key, sizeof key);
}

static double ratio_of(const struct mark *mark) {
    return mark->times_ns[SIDE_NEW] / mark->times_ns[SIDE_BASE];
}

static int heaviest_first(const void *left, const void *right) {
    return COMPARE((*(struct mark *const *)right)->weight, (*(struct mark *const *)left)->weight);
}

static int fastest_first(const void *left, const void *right) {
    return COMPARE(ratio_of(*(struct mark *const *)left), ratio_of(*(struct mark *const *)right));
}

static bool is_near(double ratio, double centre) {
    return ratio < centre * OUTLIER && ratio > centre / OUTLIER;
}

/* Returns the scale, or 0; and the time on each side of the work that agrees with it. */
static double estimate(mark_list *marks, double agreeing_ns[2]) {
    if (marks->count < FEWEST_NAMES)
        return 0;
    VECTOR_SORT(marks, heaviest_first);
    double heaviest = marks->items[FEWEST_NAMES - 1]->weight;
    double all = 0;
    VECTOR_FOR_EACH (mark, marks)
        all += fmin((*mark)->weight, heaviest);
    VECTOR_SORT(marks, fastest_first);
    double median = 0;
    double below = 0;
    for (size_t i = 0; below < all / 2 && i < marks->count; i++) {
        below += fmin(marks->items[i]->weight, heaviest);
        median = ratio_of(marks->items[i]);
    }
    double weighed_ns[2] = {0};
    VECTOR_FOR_EACH (item, marks) {
        const struct mark *mark = *item;
        for (enum side side = SIDE_BASE; side <= SIDE_NEW && is_near(ratio_of(mark), median);
             side++) {
            weighed_ns[side] += mark->times_ns[side] * fmin(1, heaviest / mark->weight);
            agreeing_ns[side] += mark->times_ns[side];
        }
    }
    return weighed_ns[SIDE_NEW] / weighed_ns[SIDE_BASE];
}

/* Returns the scale, or 0. `share` is of the lesser side, so that the sides can be swapped. */
static double measure_unchanged(struct comparison *comparison, double *share) {
    struct map marks = MAP_OF(struct mark);
    double compared_ns[2] = {1, 1};
    VECTOR_FOR_EACH (unit, &comparison->units) {
        choose_parts(unit);
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            compared_ns[side] += unit->sides[side]->cpu_ns;
            VECTOR_FOR_EACH (change, &unit->parts) {
                if (change->is_unchanged_work)
                    mark_of(&marks, change)->times_ns[side] += change_time(change, side);
            }
        }
    }
    mark_list timed = {0};
    VECTOR_FOR_EACH (item, &marks.values) {
        struct mark *mark = *item;
        mark->weight = sqrt(mark->times_ns[SIDE_BASE] * mark->times_ns[SIDE_NEW]);
        if (mark->weight > 0)
            VECTOR_PUSH(&timed, mark);
    }
    double agreeing_ns[2] = {0};
    double scale = estimate(&timed, agreeing_ns);
    *share = fmax(agreeing_ns[SIDE_BASE] / compared_ns[SIDE_BASE],
                  agreeing_ns[SIDE_NEW] / compared_ns[SIDE_NEW]);
    free(timed.items);
    map_free(&marks);
    return scale;
}

static struct reference find_reference(struct comparison *comparison) {
    const struct machine_speed *base = &comparison->sides[SIDE_BASE]->speed;
    const struct machine_speed *new = &comparison->sides[SIDE_NEW]->speed;
    comparison->has_probe = base->samples && new->samples && base->work == new->work;
    if (!comparison->has_probe)
        return (struct reference){0, NOISE_OF_RAW_TIME, 0, log(WIDEST_MACHINES)};
    double error =
        NOISE_OF_PROBES * sqrt(1 + NOISE_FEW_SAMPLES / fmin(base->samples, new->samples));
    double bias =
        base->processor && base->processor == new->processor ? 0 : BIAS_OF_ANOTHER_PROCESSOR;
    return (struct reference){log(new->ns / base->ns), error, bias,
                              MOST_DEVIATIONS * error + 2 * bias};
}

/* The load on a machine comes and goes during a build. */
static void scale_unit(struct unit_change *unit, double scale) {
    double own_ns[2] = {OWN_SCALE_NS, OWN_SCALE_NS * scale};
    VECTOR_FOR_EACH (change, &unit->parts) {
        double times_ns[] = {change_time(change, SIDE_BASE), change_time(change, SIDE_NEW)};
        if (change->is_unchanged_work && times_ns[SIDE_BASE] > 0 &&
            is_near(times_ns[SIDE_NEW] / times_ns[SIDE_BASE], scale)) {
            own_ns[SIDE_BASE] += times_ns[SIDE_BASE];
            own_ns[SIDE_NEW] += times_ns[SIDE_NEW];
        }
    }
    unit->scale = unit->back_scale = own_ns[SIDE_NEW] / own_ns[SIDE_BASE];
}

void machine_scale_measure(struct comparison *comparison) {
    double share;
    double scale = measure_unchanged(comparison, &share);
    struct reference reference = find_reference(comparison);
    comparison->has_unchanged_work = share > LEAST_UNCHANGED;
    double distance = comparison->has_unchanged_work ? fabs(log(scale) - reference.log_scale) : 0;
    bool is_long = comparison->sides[SIDE_BASE]->speed.samples >= MANY_SAMPLES &&
                   comparison->sides[SIDE_NEW]->speed.samples >= MANY_SAMPLES;
    bool is_explained = distance <= fmax(reference.tolerance, log(NOISE_WORST_NEIGHBOURS) +
                                                                  (is_long ? 0 : reference.error));
    comparison->unsure_drift =
        is_explained && is_long && distance > reference.tolerance ? expm1(distance) : 0;

    /* With little unchanged work, it leans on the reference; each weighs by the inverse of its
     * variance. */
    double goodness = comparison->has_unchanged_work ? fmin(1, share / ENOUGH_UNCHANGED) : 0;
    double own_weight = goodness / (NOISE_OF_A_PART * NOISE_OF_A_PART);
    double other_weight =
        is_explained ? (1 - goodness) / pow(reference.error + reference.bias, 2) : 0;
    double leaning = other_weight / (own_weight + other_weight);
    comparison->scale =
        (leaning < 1 ? pow(scale, 1 - leaning) : 1) * exp(leaning * reference.log_scale);
    comparison->error = leaning < 1 ? 1 / sqrt(own_weight + other_weight) : reference.error;
    comparison->bias = leaning * reference.bias;
    comparison->machine_scale = is_explained ? comparison->scale : exp(reference.log_scale);
    comparison->probe_scale = exp(reference.log_scale);
    comparison->probe_error = hypot(reference.error, reference.bias);
    comparison->machine_error = reference.error + reference.bias / 2;
    VECTOR_FOR_EACH (unit, &comparison->units)
        scale_unit(unit, comparison->scale);
}
