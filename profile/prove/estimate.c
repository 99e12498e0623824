#include "profile/prove/estimate.h"

#include "profile/compare/noise.h"

/* Below this share of the build, timing every pair costs little. */
#define SMALL_REACH 0.125
#define FIRST_SAMPLE 6
/* One that is this much of all that is reached cannot be guessed from the others. */
#define DOMINANT_SHARE 0.2
/* The margin aims at this share of the change, within these shares of the build. */
#define MARGIN_OF_CHANGE 0.125
#define NARROWEST_MARGIN 0.006
#define WIDEST_MARGIN 0.0175
#define MOST_ROUNDS 16
/* The sample does not speak for a unit whose work or time lies so far outside it, in the unit's own
 * time and in the build's. */
#define STRANGE_WORK 0.05
#define STRANGE_TIME 0.3
#define SMALLEST_STRANGENESS 0.002
/* The belief in NOISE_IN_A_BUILD counts as so many observations. */
#define PRIOR_OBSERVATIONS 2

/* A line through the sample: each unit's relative change in time, by that in work. Larger units
 * weigh more, since they vary less. */
struct fit {
    size_t count;
    double weight_ns;
    double mean_work;
    double mean_change;
    double work_squares;
    double slope;
    double variance; /* For a weight of 1. */
    double noise;    /* The variance of the mean, from the timing alone. */
    double freedom;
    double work_range[2];
    double scale; /* Of times now to the recording's, and how far units differ in that. */
    double spread;
    double alone_scale;
};

struct variances {
    double noise;
    double guesses;
    double weights;
};

static bool is_in_sample(const struct sampled *item) {
    return item->rounds && !item->is_apart && !item->is_lone;
}

static bool is_guessed(const struct sampled *item) {
    return !item->rounds && !item->is_lone;
}

static double measured_change(const struct sampling *self, const struct sampled *item) {
    return (item->sums_ns[SIDE_NEW] - item->sums_ns[SIDE_BASE]) /
           fmax(item->sums_ns[self->recorded_side], 1);
}

static double noise_of(const struct sampled *item) {
    return item->noise ? item->noise : noise_on_one_core(item->recorded_ns);
}

static double work_of(const struct fit *fit, const struct sampled *item) {
    return item->has_work ? item->work_change : fit->mean_work;
}

static double fitted_change(const struct fit *fit, const struct sampled *item) {
    return fit->mean_change + fit->slope * (work_of(fit, item) - fit->mean_work);
}

static double expected_alone_ns(const struct sampling *self, const struct fit *fit,
                                const struct sampled *item) {
    return item->recorded_ns *
           fmax(1 + (self->recorded_side == SIDE_BASE ? 1 : -1) * fitted_change(fit, item), 0.01);
}

static void fit_scales(const struct sampling *self, struct fit *fit) {
    double now_ns[2] = {1, 1};
    double then_ns[2] = {1, 1};
    VECTOR_FOR_EACH (each, &self->items) {
        const struct sampled *item = *each;
        bool is_alone = is_guessed(item) && item->alone_ns;
        if (is_alone || (item->rounds && !item->is_lone)) {
            now_ns[is_alone] +=
                is_alone ? item->alone_ns : item->sums_ns[self->recorded_side] / item->rounds;
            then_ns[is_alone] += is_alone ? expected_alone_ns(self, fit, item) : item->recorded_ns;
        }
    }
    fit->scale = now_ns[0] / then_ns[0];
    fit->alone_scale = now_ns[1] / then_ns[1];
    double squares = PRIOR_OBSERVATIONS * NOISE_IN_A_BUILD * NOISE_IN_A_BUILD;
    double count = PRIOR_OBSERVATIONS - 1;
    VECTOR_FOR_EACH (item, &self->items) {
        if (!(*item)->rounds || (*item)->is_lone)
            continue;
        squares += pow((*item)->sums_ns[self->recorded_side] / (*item)->rounds / fit->scale /
                               fmax((*item)->recorded_ns, 1) -
                           1,
                       2);
        count++;
    }
    fit->spread = sqrt(squares / fmax(count, PRIOR_OBSERVATIONS));
}

static struct fit fit_sample(const struct sampling *self) {
    struct fit fit = {.work_range = {INFINITY, -INFINITY}};
    sample_list sample = {0};
    VECTOR_FOR_EACH (item, &self->items) {
        if (is_in_sample(*item))
            VECTOR_PUSH(&sample, *item);
    }
    fit.count = sample.count;
    VECTOR_FOR_EACH (item, &sample)
        fit.weight_ns += (*item)->recorded_ns;
    VECTOR_FOR_EACH (item, &sample) {
        fit.mean_work += (*item)->work_change * (*item)->recorded_ns / fit.weight_ns;
        fit.mean_change += measured_change(self, *item) * (*item)->recorded_ns / fit.weight_ns;
        fit.work_range[0] = fmin(fit.work_range[0], (*item)->work_change);
        fit.work_range[1] = fmax(fit.work_range[1], (*item)->work_change);
    }
    double products = 0;

    VECTOR_FOR_EACH (item, &sample) {
        double work = work_of(&fit, *item) - fit.mean_work;
        fit.work_squares += (*item)->recorded_ns * work * work;
        products += (*item)->recorded_ns * work * (measured_change(self, *item) - fit.mean_change);
        fit.noise +=
            pow((*item)->recorded_ns * noise_of(*item) / fit.weight_ns, 2) / (*item)->rounds;
    }
    bool has_slope = fit.work_range[1] - fit.work_range[0] > STRANGE_WORK && fit.count > 3;
    fit.slope = has_slope ? products / fit.work_squares : 0;
    fit.work_squares = has_slope ? fit.work_squares : INFINITY;
    fit.freedom = (double)fit.count - 1 - has_slope;
    VECTOR_FOR_EACH (item, &sample)
        fit.variance += (*item)->recorded_ns *
                        pow(measured_change(self, *item) - fitted_change(&fit, *item), 2) /
                        fmax(fit.freedom, 1);
    /* A few pairs may agree by chance. */
    fit.variance = fmax(fit.variance, fit.noise * fit.weight_ns);

    fit_scales(self, &fit);
    free(sample.items);
    return fit;
}

/* How much time the sample may miss in it; 0 if it is like those. */
static double strangeness_ns(const struct sampling *self, const struct fit *fit,
                             const struct sampled *item) {
    if (!is_guessed(item) || item->is_apart)
        return is_guessed(item) ? item->recorded_ns : 0;
    double work =
        fmax(work_of(fit, item) - fit->work_range[1], fit->work_range[0] - work_of(fit, item));
    double time =
        item->alone_ns
            ? fabs(item->alone_ns / fit->alone_scale / expected_alone_ns(self, fit, item) - 1)
            : 0;
    double ns = item->recorded_ns * fmax(work > STRANGE_WORK ? work : 0,
                                         time > fmax(STRANGE_TIME, 3 * fit->spread) ? time : 0);
    return ns > SMALLEST_STRANGENESS * self->whole_ns ? ns : 0;
}

static double lone_ns(const struct sampling *self, const struct fit *fit,
                      const struct sampled *item) {
    double ns = item->recorded_ns ? -item->recorded_ns
                                  : item->sums_ns[!self->recorded_side] /
                                        (self->scale ? self->scale : fit->scale);
    return self->recorded_side == SIDE_BASE ? ns : -ns;
}

static struct estimate sum_up(const struct sampling *self, const struct fit *fit,
                              struct variances *variances) {
    double delta_ns = 0;
    double reach_ns = 0;
    double guessed_ns = 0;
    double guessed_work = 0;
    double strange_ns = 0;
    *variances = (struct variances){0};
    VECTOR_FOR_EACH (each, &self->items) {
        struct sampled *item = *each;
        item->delta_ns = item->is_lone
                             ? lone_ns(self, fit, item)
                             : item->recorded_ns * (item->rounds     ? measured_change(self, item)
                                                    : item->is_apart ? 0
                                                                     : fitted_change(fit, item));
        delta_ns += item->delta_ns;
        reach_ns += item->recorded_ns;
        strange_ns += strangeness_ns(self, fit, item);
        if (is_guessed(item) && !item->is_apart) {
            guessed_ns += item->recorded_ns;
            guessed_work += item->recorded_ns * (work_of(fit, item) - fit->mean_work);
        } else if (item->rounds && !item->is_lone) {
            variances->noise +=
                pow(noise_of(item) * (item->recorded_ns + fabs(item->delta_ns) / 2), 2) /
                item->rounds;
        }
    }
    /* Where all units change alike, it does not matter what share each is. */
    double common = delta_ns / self->whole_ns;
    VECTOR_FOR_EACH (item, &self->items)
        variances->weights +=
            pow(fit->spread * ((*item)->delta_ns - common * (*item)->recorded_ns), 2);
    variances->weights += pow(fit->spread * common, 2) * (self->whole_ns - reach_ns) * reach_ns /
                          fmax((double)self->items.count, 1) * (self->whole_ns > reach_ns);
    if (guessed_ns)
        variances->guesses =
            fit->freedom < 1 ? INFINITY
                             : pow(noise_deviations(fit->freedom) / noise_deviations(INFINITY), 2) *
                                   fit->variance *
                                   (guessed_ns + guessed_ns * guessed_ns / fit->weight_ns +
                                    guessed_work * guessed_work / fit->work_squares);
    double deviations = noise_deviations(INFINITY);
    double floor_ns = hypot(deviations * sqrt(variances->weights), BIAS_OF_A_CHANGE * delta_ns);
    return (struct estimate){
        delta_ns,
        hypot(floor_ns, deviations * sqrt(variances->noise + variances->guesses)) + strange_ns,
        floor_ns};
}

static int cheapest_first(const void *left, const void *right) {
    return COMPARE((*(struct sampled *const *)left)->recorded_ns,
                   (*(struct sampled *const *)right)->recorded_ns);
}

/* So many of those that are guessed, spread evenly from the cheapest to the costliest. */
static void add_spread(const struct sampling *self, size_t count, sample_list *chosen) {
    sample_list left = {0};
    VECTOR_FOR_EACH (item, &self->items) {
        if (is_guessed(*item) && !(*item)->must_pair)
            VECTOR_PUSH(&left, *item);
    }
    VECTOR_SORT(&left, cheapest_first);
    count = count + 1 < left.count ? count : left.count;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(chosen, left.items[(2 * i + 1) * left.count / (2 * count)]);
    free(left.items);
}

static bool run_first_round(const struct sampling *self, const struct timer *timer) {
    double reach_ns = 0;
    size_t count = 0;
    VECTOR_FOR_EACH (item, &self->items)
        reach_ns += is_guessed(*item) ? (*item)->recorded_ns : 0;
    sample_list chosen = {0};
    VECTOR_FOR_EACH (each, &self->items) {
        struct sampled *item = *each;
        item->must_pair |= item->is_apart || reach_ns <= SMALL_REACH * self->whole_ns ||
                           item->recorded_ns > DOMINANT_SHARE * reach_ns;
        if (is_guessed(item) && item->must_pair)
            VECTOR_PUSH(&chosen, item);
        count += is_guessed(item) && !item->must_pair;
    }
    add_spread(self,
               count > FIRST_SAMPLE * FIRST_SAMPLE * 2 ? (size_t)sqrt((double)count / 2)
                                                       : FIRST_SAMPLE,
               &chosen);
    bool may_go_on = !chosen.count || timer->time_pairs(timer->context, &chosen);
    chosen.count = 0;
    VECTOR_FOR_EACH (item, &self->items) {
        if (!(*item)->rounds)
            VECTOR_PUSH(&chosen, *item);
    }
    may_go_on = may_go_on && timer->run_alone(timer->context, &chosen);
    free(chosen.items);
    return may_go_on;
}

static double wanted_margin_ns(const struct sampling *self, struct estimate estimate) {
    double ns =
        fmin(fmax(MARGIN_OF_CHANGE * fabs(estimate.delta_ns), NARROWEST_MARGIN * self->whole_ns),
             WIDEST_MARGIN * self->whole_ns);
    double gap_ns = fabs(estimate.delta_ns - self->limit_percent / 100 * self->whole_ns);
    ns = self->limit_percent < 0 ? ns
                                 : fmin(ns, fmax(gap_ns, NARROWEST_MARGIN / 2 * self->whole_ns));
    /* Rounds do not lower the floor, and gain little near it. */
    return fmax(ns, 1.2 * estimate.floor_ns);
}

static double gain_of_a_round(const struct sampled *item) {
    return item->rounds && item->rounds < MOST_ROUNDS && !item->is_lone
               ? pow(noise_of(item), 2) * item->recorded_ns / (item->rounds * (item->rounds + 1.0))
               : 0;
}

/* Those that the sample does not speak for; or else more of whatever is least sure. */
static sample_list choose_next(const struct sampling *self, const struct fit *fit,
                               struct estimate estimate, struct variances variances) {
    sample_list chosen = {0};
    double best_gain = 0;
    VECTOR_FOR_EACH (item, &self->items) {
        if (strangeness_ns(self, fit, *item))
            VECTOR_PUSH(&chosen, *item);
        best_gain = fmax(best_gain, gain_of_a_round(*item));
    }
    if (chosen.count || estimate.margin_ns <= wanted_margin_ns(self, estimate))
        return chosen;
    if (variances.guesses > variances.noise)
        add_spread(self, 2 + fit->count / 4, &chosen);
    for (size_t i = 0; variances.guesses <= variances.noise && i < self->items.count; i++) {
        if (gain_of_a_round(self->items.items[i]) > best_gain / 3)
            VECTOR_PUSH(&chosen, self->items.items[i]);
    }
    return chosen;
}

struct estimate estimate_change(const struct sampling *self, const struct timer *timer) {
    bool may_go_on = run_first_round(self, timer);
    for (double spent_ns = 0;;) {
        struct fit fit = fit_sample(self);
        struct variances variances;
        struct estimate estimate = sum_up(self, &fit, &variances);
        sample_list chosen =
            may_go_on ? choose_next(self, &fit, estimate, variances) : (sample_list){0};
        bool is_strange = chosen.count && strangeness_ns(self, &fit, chosen.items[0]);
        VECTOR_FOR_EACH (item, &chosen)
            spent_ns += 2 * (*item)->recorded_ns + (*item)->delta_ns;
        bool is_done = !chosen.count || (spent_ns > self->spare_ns && !is_strange);
        may_go_on = is_done || timer->time_pairs(timer->context, &chosen);
        free(chosen.items);
        if (is_done)
            return estimate;
    }
}
