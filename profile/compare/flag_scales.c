#include "profile/compare/flag_scales.h"

#include "profile/compare/flag_effects.h"
#include "profile/compare/noise.h"

/* As a share of its end. Less unchanged work tells too little of the rest. */
#define LEAST_UNCHANGED 0.2
/* Passes have the same work if their input is within this of its size, in this share of the pool.
 */
#define SAME_SIZE 0.03
#define MOST_OF_THE_POOL 0.8
/* The passes are not believed if they are so many deviations from all else. */
#define MOST_DEVIATIONS 3
/* Debug information also slows the work whose counts it leaves, since each declaration and each
 * instruction carries it: by this share of what it plainly costs the back end, up to a limit. */
#define DEBUG_DRAG 0.75
#define LARGEST_DRAG 0.08
/* Most declarations are never used, so the front end has only this share of that. */
#define FRONT_END_DRAG 0.5
/* The rest of a process is too noisy to time, and is taken to grow as the inside does. That holds
 * up to this growth, and unless its time is so many times off. */
#define REST_LARGEST_GROWTH 2.0
#define REST_OUTLIER 2.5

enum end {
    FRONT,
    BACK
};

struct pass {
    double times_ns[2];
};

/* Each pair of times is by side. */
struct pool {
    double ends_ns[2][2];
    double unedited_ns[2][2]; /* Those, less what an edit beside the flags accounts for. */
    double unchanged_ns[2];   /* Of the front end. */
    double rests_ns[2];
    double assemblers_ns[2];
    double sizes[2];
    double whole_ns;
    double squares;
    double debug_ns;     /* In the units whose debug information changed, */
    double reread_ns;    /* in those that read their source otherwise, */
    double reordered_ns; /* and in those whose optimiser runs otherwise. */
    struct map passes;   /* Those that run as often on each side. */
};

/* The logarithm of a scale, and its variance; which is infinite if there is none. */
struct reading {
    double value;
    double variance;
};

static const struct reading no_reading = {0, INFINITY};

static void add_unit(struct pool *pool, const struct unit_change *unit) {
    VECTOR_FOR_EACH (change, &unit->parts) {
        const struct part_name *name = change_name(change);
        struct pass *pass = name->kind == PART_PASS && change->sides[SIDE_BASE] &&
                                    change->sides[SIDE_NEW] &&
                                    !change_direction(change, MEASURE_WORK)
                                ? map_get_bytes(&pool->passes, &name, sizeof(void *))
                                : NULL;
        bool is_edited = !unit->is_untouched && flag_effects_leave(unit, change);
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            double ns = change_time(change, side);
            if (name->kind < PART_PROCESS) {
                pool->ends_ns[part_is_in_back_end(name->kind)][side] += ns;
                pool->unedited_ns[part_is_in_back_end(name->kind)][side] += is_edited ? 0 : ns;
            }
            if (name->kind == PART_PROCESS)
                pool->rests_ns[side] += fmax(ns - unit->sides[side]->assembler_ns, 0);
            if (pass)
                pass->times_ns[side] += ns;
            pool->unchanged_ns[side] += change->is_unchanged_work ? ns : 0;
            pool->sizes[side] +=
                name->kind == PART_FUNCTION ? change_measure(change, side, MEASURE_FIRST_SIZE) : 0;
        }
    }
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        pool->assemblers_ns[side] += unit->sides[side]->assembler_ns;
    double ns = unit->sides[SIDE_BASE]->cpu_ns;
    pool->whole_ns += ns;
    pool->squares += ns * ns;
    /* rustc's front end is done before any debug information is made. */
    pool->debug_ns +=
        !baseline_is_crate(unit->sides[SIDE_NEW]) && flag_effects_have_kind(unit, ARGUMENT_DEBUG)
            ? ns
            : 0;
    pool->reread_ns += unit->reach & FLAGS_SOURCE ? ns : 0;
    pool->reordered_ns += flag_effects_have_kind(unit, ARGUMENT_OPTIMISATION) ||
                                  flag_effects_have_kind(unit, ARGUMENT_LINK_TIME) ||
                                  flag_effects_have_kind(unit, ARGUMENT_INCREMENTAL)
                              ? ns
                              : 0;
}

static double log_ratio(const double times_ns[2]) {
    return log(fmax(times_ns[SIDE_NEW], 1) / fmax(times_ns[SIDE_BASE], 1));
}

static double weight_of(const double times_ns[2]) {
    return sqrt(times_ns[SIDE_BASE] * times_ns[SIDE_NEW]);
}

static int fastest_first(const void *left, const void *right) {
    return COMPARE(log_ratio((*(struct pass *const *)left)->times_ns),
                   log_ratio((*(struct pass *const *)right)->times_ns));
}

/* The weighted median, since a flag slows some passes much and most of them little. */
static struct reading read_passes(struct pool *pool) {
    double all = 0;
    VECTOR_FOR_EACH (pass, &pool->passes.values)
        all += weight_of(((struct pass *)*pass)->times_ns);
    VECTOR_SORT(&pool->passes.values, fastest_first);
    double below = 0;
    VECTOR_FOR_EACH (item, &pool->passes.values) {
        const struct pass *pass = *item;
        below += weight_of(pass->times_ns);
        if (below >= all / 2 && all > LEAST_UNCHANGED * weight_of(pool->ends_ns[BACK]))
            return (struct reading){log_ratio(pass->times_ns), BIAS_OF_PASSES * BIAS_OF_PASSES};
    }
    return no_reading;
}

static struct reading blurred(struct reading reading, double variance) {
    return (struct reading){reading.value, reading.variance + variance};
}

static struct reading combined(struct reading a, struct reading b) {
    if (isinf(a.variance) || isinf(b.variance))
        return isinf(a.variance) ? b : a;
    double share = a.variance / (a.variance + b.variance);
    return (struct reading){a.value + share * (b.value - a.value), share * b.variance};
}

/* What owes nothing to the pool: the other units, or else the probe. */
static struct reading read_outside(const struct comparison *comparison, const struct pool *pool) {
    if (comparison->has_unchanged_work && pool->whole_ns < comparison->base_ns / 2)
        return (struct reading){log(comparison->scale),
                                NOISE_OF_OTHER_UNITS * NOISE_OF_OTHER_UNITS};
    return (struct reading){log(comparison->probe_scale),
                            pow(comparison->probe_error, 2) + pow(NOISE_OF_A_PART, 2)};
}

/* What each end says of itself. */
static void read_ends(struct pool *pool, struct reading ends[2]) {
    bool has_front =
        weight_of(pool->unchanged_ns) > LEAST_UNCHANGED * weight_of(pool->ends_ns[FRONT]);
    ends[FRONT] = has_front ? (struct reading){log_ratio(pool->unchanged_ns),
                                               BIAS_OF_FRONT_END * BIAS_OF_FRONT_END}
                            : no_reading;
    ends[BACK] = read_passes(pool);
    double plain =
        isinf(ends[BACK].variance) ? 0 : log_ratio(pool->unedited_ns[BACK]) - ends[BACK].value;
    double drag = fmin(fmax(DEBUG_DRAG * plain, -LARGEST_DRAG), LARGEST_DRAG) * pool->debug_ns /
                  pool->whole_ns;
    ends[FRONT].value -= FRONT_END_DRAG * drag;
    ends[FRONT].variance += pow(BIAS_OF_OTHER_SOURCE * pool->reread_ns / pool->whole_ns, 2);
    ends[BACK].value -= drag;
    if (fabs(log_ratio(pool->sizes)) > SAME_SIZE ||
        pool->reordered_ns > (1 - MOST_OF_THE_POOL) * pool->whole_ns)
        ends[BACK] = no_reading;
}

/* Gives each end the scale that all readings together make of it. */
static void settle(const struct comparison *comparison, struct pool *pool, struct reading scales[2],
                   struct reading own[2]) {
    read_ends(pool, own);
    double noise = comparison->noise * comparison->noise;
    double apart = noise * pow(NOISE_BETWEEN_ENDS, 2) * pool->squares / pow(pool->whole_ns, 2) +
                   pow(NOISE_BETWEEN_ALL_ENDS, 2);
    struct reading outside = read_outside(comparison, pool);
    struct reading others = combined(blurred(own[FRONT], apart), outside);
    if (fabs(own[BACK].value - others.value) >
        MOST_DEVIATIONS * sqrt(own[BACK].variance + others.variance))
        own[BACK] = no_reading;
    for (enum end end = FRONT; end <= BACK; end++)
        scales[end] = combined(own[end], combined(blurred(own[!end], apart), outside));
}

/* The ends' errors are their own if each has a reading, and are otherwise one error. */
static double deviation_ns(const double stakes_ns[2], const double variances[2], bool are_apart) {
    double front_ns = stakes_ns[FRONT] * sqrt(variances[FRONT]);
    double back_ns = stakes_ns[BACK] * sqrt(variances[BACK]);
    return are_apart ? hypot(front_ns, back_ns) : front_ns + back_ns;
}

static void price_pool(struct comparison *comparison, const struct pool *pool,
                       const struct reading scales[2], const struct reading own[2]) {
    double stakes_ns[2];
    double variances[2];
    double biases[2];
    double insides_ns[2] = {1, 1};
    for (enum end end = FRONT; end <= BACK; end++) {
        stakes_ns[end] = pool->ends_ns[end][SIDE_NEW] / exp(scales[end].value);
        insides_ns[SIDE_BASE] += pool->unedited_ns[end][SIDE_BASE];
        insides_ns[SIDE_NEW] += pool->unedited_ns[end][SIDE_NEW] / exp(scales[end].value);
        variances[end] = scales[end].variance;
        biases[end] = fmin(variances[end], pow(BIAS_OF_PASSES, 2));
    }
    double growth = insides_ns[SIDE_NEW] / insides_ns[SIDE_BASE];
    double rest_ns = pool->rests_ns[SIDE_BASE];
    bool is_as_assumed =
        fabs(log(growth)) < log(REST_LARGEST_GROWTH) &&
        fabs(log_ratio(pool->rests_ns) - scales[FRONT].value - log(growth)) < log(REST_OUTLIER);
    comparison->rest_growth = is_as_assumed ? growth : 0;
    double rest_error_ns =
        is_as_assumed
            ? BIAS_OF_A_REST * rest_ns * fabs(growth - 1)
            : NOISE_OF_A_REST * fmax(rest_ns, pool->rests_ns[SIDE_NEW] / exp(scales[FRONT].value));
    rest_error_ns = hypot(rest_error_ns, NOISE_OF_A_LINK * pool->assemblers_ns[SIDE_NEW] /
                                             exp(scales[BACK].value));
    /* An error in the inside moves the rest that is taken from it. */
    double lever = 1 + (is_as_assumed ? rest_ns / insides_ns[SIDE_BASE] : 0);
    bool are_apart = !isinf(own[FRONT].variance) || !isinf(own[BACK].variance);
    comparison->pooled_margin_ns =
        2 * hypot(lever * deviation_ns(stakes_ns, variances, are_apart), rest_error_ns);
    comparison->pooled_floor_ns = 2 * lever * deviation_ns(stakes_ns, biases, are_apart);
}

void flag_scales_measure(struct comparison *comparison) {
    struct pool pool = {.passes = MAP_OF(struct pass)};
    VECTOR_FOR_EACH (unit, &comparison->units) {
        const struct baseline_unit *new = unit->sides[SIDE_NEW];
        unit->is_pooled = unit->flags_act && unit->flags && !unit->compiler &&
                          baseline_has_inside(new) && !baseline_is_link(new) &&
                          unit->sides[SIDE_BASE]->cpu_ns > 0 &&
                          comparison->machine_scale == comparison->scale;
        if (unit->is_pooled)
            add_unit(&pool, unit);
    }
    struct reading scales[2] = {0};
    struct reading own[2];
    if (pool.whole_ns > 0) {
        settle(comparison, &pool, scales, own);
        price_pool(comparison, &pool, scales, own);
    }
    VECTOR_FOR_EACH (unit, &comparison->units) {
        if (unit->is_pooled) {
            unit->scale = exp(scales[FRONT].value);
            unit->back_scale = exp(scales[BACK].value);
        }
    }
    map_free(&pool.passes);
}

double flag_scales_price_rest(const struct comparison *comparison, const struct unit_change *unit,
                              const struct part_change *rest) {
    double assembler_ns = unit->sides[SIDE_BASE]->assembler_ns;
    double new_ns = unit->sides[SIDE_NEW]->assembler_ns / unit->back_scale;
    /* An older baseline does not say what its assembler took. */
    if (assembler_ns == 0 || new_ns == 0)
        assembler_ns = new_ns = 0;
    return comparison->rest_growth == 0 ? change_scaled_ns(unit, rest)
                                        : fmax(change_time(rest, SIDE_BASE) - assembler_ns, 0) *
                                                  (comparison->rest_growth - 1) +
                                              new_ns - assembler_ns;
}
