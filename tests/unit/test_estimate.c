/* The sampling of `ccprof try`, on scripted costs. */
#include "profile/compare/noise.h"
#include "profile/prove/estimate.h"
#include "tests/unit/support.h"

#define SEEDS 200
#define UNITS 120
#define MS 1e6

struct design {
    unsigned reached;
    double share;    /* Of its time that each unit gains. */
    double fixed_ms; /* And so much besides, in every `stride`th. */
    unsigned stride;
    bool is_counted; /* Its work shows that. */
    enum side recorded_side;
    unsigned most_rounds; /* That the timer allows in all; or 0. */
};

struct scripted_unit {
    struct sampled item;
    double ns[2];
};

struct machine {
    uint64_t seed;
    struct design design;
    struct scripted_unit units[UNITS];
    double spent_ns;
    unsigned rounds;
};

static double normal(uint64_t *seed) {
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += random_below(seed, 10001) / 10000.0;
    return sum;
}

/* Load moves both sides of a pair alike, and the machine is slower than it was. */
static double load(struct machine *machine) {
    return 1.3 * (1 + NOISE_IN_A_BUILD * normal(&machine->seed));
}

static bool time_pairs(void *context, const sample_list *items) {
    struct machine *machine = context;
    VECTOR_FOR_EACH (item, items) {
        const struct scripted_unit *unit = (*item)->subject;
        if (machine->design.most_rounds && machine->rounds++ >= machine->design.most_rounds)
            return false;
        double factor = load(machine);
        (*item)->sums_ns[SIDE_BASE] += factor * unit->ns[SIDE_BASE];
        (*item)->sums_ns[SIDE_NEW] +=
            factor * unit->ns[SIDE_NEW] *
            (1 + noise_on_one_core(unit->ns[SIDE_BASE]) * normal(&machine->seed));
        (*item)->rounds++;
        machine->spent_ns += unit->ns[SIDE_BASE] + unit->ns[SIDE_NEW];
    }
    return true;
}

static bool run_alone(void *context, const sample_list *items) {
    struct machine *machine = context;
    enum side recorded = machine->design.recorded_side;
    VECTOR_FOR_EACH (item, items) {
        double ns = ((const struct scripted_unit *)(*item)->subject)->ns[!recorded];
        (*item)->alone_ns = load(machine) * ns;
        machine->spent_ns += ns;
    }
    for (struct scripted_unit *unit = machine->units; unit < machine->units + UNITS; unit++) {
        unit->item.has_work = true;
        unit->item.work_change =
            machine->design.is_counted
                ? 1.5 * (unit->ns[SIDE_NEW] - unit->ns[SIDE_BASE]) / unit->ns[recorded]
                : 0;
    }
    return true;
}

struct result {
    double error; /* All in percent of the build. */
    double change;
    double margin;
    double cost;
};

static struct result try_design(struct design design, uint64_t seed) {
    struct machine machine = {seed, design, .spent_ns = 0};
    struct sampling sampling = {.recorded_side = design.recorded_side, .limit_percent = -1};
    double whole_ns = 0;
    double true_ns = 0;
    for (unsigned i = 0; i < UNITS; i++) {
        struct scripted_unit *unit = &machine.units[i];
        unit->ns[SIDE_BASE] = unit->ns[SIDE_NEW] = 1000 * MS * exp(0.7 * normal(&machine.seed));
        if (i < design.reached) {
            unit->ns[SIDE_NEW] +=
                design.share * unit->ns[SIDE_BASE] +
                (design.stride && i % design.stride == 0 ? design.fixed_ms * MS : 0);
            VECTOR_PUSH(&sampling.items, &unit->item);
        }
        unit->item = (struct sampled){unit, unit->ns[design.recorded_side] * load(&machine) / 1.3,
                                      .is_lone = false};
        sampling.whole_ns += unit->item.recorded_ns;
        whole_ns += unit->ns[design.recorded_side];
        true_ns += unit->ns[SIDE_NEW] - unit->ns[SIDE_BASE];
    }
    sampling.spare_ns = sampling.whole_ns / 2;
    struct estimate estimate =
        estimate_change(&sampling, &(struct timer){time_pairs, run_alone, &machine});
    free(sampling.items.items);
    double change = 100 * estimate.delta_ns / sampling.whole_ns;
    return (struct result){change - 100 * true_ns / whole_ns, change,
                           100 * estimate.margin_ns / sampling.whole_ns,
                           100 * machine.spent_ns / whole_ns};
}

/* Checks that the margin holds the truth, and returns the mean of the rest. */
static struct result try_often(struct design design) {
    struct result mean = {0};
    unsigned held = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct result result = try_design(design, seed);
        held += fabs(result.error) <= result.margin;
        mean = (struct result){
            fmax(mean.error, fabs(result.error)), mean.change + result.change / SEEDS,
            mean.margin + result.margin / SEEDS, mean.cost + result.cost / SEEDS};
    }
    assert_in_range(held, SEEDS * 93 / 100, SEEDS);
    return mean;
}

static void a_change_that_costs_nothing_is_never_a_percent(void **state) {
    (void)state;
    struct result result = try_often((struct design){.reached = UNITS});
    assert_true(result.error < 1 && result.margin < 0.65 && result.cost < 135);
}

static void a_tenth_of_the_units_takes_under_a_third_of_the_build(void **state) {
    (void)state;
    struct result result = try_often((struct design){UNITS / 10, -0.3, .is_counted = true});
    assert_true(result.cost < 33 && result.margin < 0.5);
}

static void a_fixed_cost_is_found_in_units_of_any_size_from_either_side(void **state) {
    (void)state;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        assert_true(try_often((struct design){UNITS, 0, 300, 1, true, side, 0}).margin < 2);
}

static void a_few_units_that_change_much_are_not_missed_by_the_sample(void **state) {
    (void)state;
    for (int is_counted = 0; is_counted < 2; is_counted++)
        assert_true(
            try_often((struct design){UNITS, 0, 4000, 40, is_counted, SIDE_BASE, 0}).change > 6);
}

static void one_percent_has_the_right_sign(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS / 4; seed++)
        assert_true(try_design((struct design){UNITS, 0.01, .is_counted = true}, seed).change > 0);
}

static void too_short_a_budget_gives_no_margin_and_a_short_one_a_wide_one(void **state) {
    (void)state;
    assert_true(isinf(try_design((struct design){UNITS, 0.1, .most_rounds = 1}, 1).margin));
    assert_true(try_often((struct design){UNITS, 0.01, .most_rounds = 3}).margin > 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_that_costs_nothing_is_never_a_percent),
        cmocka_unit_test(a_tenth_of_the_units_takes_under_a_third_of_the_build),
        cmocka_unit_test(a_fixed_cost_is_found_in_units_of_any_size_from_either_side),
        cmocka_unit_test(a_few_units_that_change_much_are_not_missed_by_the_sample),
        cmocka_unit_test(one_percent_has_the_right_sign),
        cmocka_unit_test(too_short_a_budget_gives_no_margin_and_a_short_one_a_wide_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
