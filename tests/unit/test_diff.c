/* The statistics of `ccprof diff`, on made-up costs. */
#include "profile/compare/figures.h"
#include "profile/compare/verdict.h"
#include "profile/query/report.h"
#include "profile/util/json_values.h"
#include "tests/unit/support.h"

#define SEEDS 200
#define UNITS 6
#define HEADERS 20
#define MS 1e6

/* Each unit reads the same headers. The first few of them can be edited. */
struct design {
    uint64_t seed; /* Of the costs. */
    double speed;  /* Of the machine, as a factor of time. */
    double noise;  /* The most that one part's time is off, as a share of it. */
    unsigned edited;
    double growth;   /* Of the edited headers' time, */
    bool is_counted; /* and of their work too. */
    double compiler; /* A factor of all times, which the speed probe does not show. */
    unsigned builds;
};

static const struct design plain = {.speed = 1, .compiler = 1, .builds = 1};

static void make_build(struct baseline *baseline, struct design design, uint64_t noise_seed) {
    baseline_init(baseline);
    baseline->builds = design.builds;
    baseline->speed = (struct machine_speed){3e5 * design.speed, 1000, 1, 1};
    for (unsigned i = 0; i < UNITS; i++) {
        struct baseline_unit *unit = baseline_add_unit(baseline);
        const char *name = baseline_text(baseline, (char[]){(char)('a' + i), '.', 'c', '\0'});
        *unit = (struct baseline_unit){name, name,        "compile",         "",         "cc",
                                       "",   .needs = "", .precompiled = "", .builds = 1};
        for (unsigned j = 0; j < HEADERS; j++) {
            double growth = j < design.edited ? design.growth : 1;
            double cost = 10 + random_below(&design.seed, 90);
            double noise = 1 + design.noise * (random_below(&noise_seed, 2001) / 1000.0 - 1);
            struct part_facts facts = {
                .name = baseline_name(baseline, PART_HEADER,
                                      (char[]){(char)('a' + j), '.', 'h', '\0'})};
            facts.measures[MEASURE_WORK] =
                (uint32_t)(100 * cost * (design.is_counted ? growth : 1));
            struct part part = baseline_part(
                baseline, facts, cost * MS * growth * noise * design.speed * design.compiler);
            unit->cpu_ns += part.cpu_ns;
            VECTOR_PUSH(&unit->parts, part);
        }
    }
}

struct outcome {
    double percent;
    double margin;
    double scale;
    double truth; /* If neither machine nor noise were in it. */
    double more_builds;
    bool has_passed;
    bool is_conclusive;
    char first_cause[16];
};

/* The noise of a design is the same on either side. */
static struct outcome judge(struct design base, struct design new, double limit) {
    struct baseline sides[2];
    double true_ns[2];
    for (int side = 0; side < 2; side++) {
        struct design design = side ? new : base;
        make_build(&sides[side],
                   (struct design){design.seed, 1, 0, design.edited, design.growth, false,
                                   design.compiler, 1},
                   0);
        true_ns[side] = baseline_cpu_ns(&sides[side]);
        baseline_free(&sides[side]);
        make_build(&sides[side], design,
                   design.seed * 2 + (design.edited > 0 || design.noise > base.noise));
    }
    struct comparison comparison;
    comparison_make(&comparison, &sides[SIDE_BASE], &sides[SIDE_NEW]);
    json_t *verdict = verdict_make(&comparison, &(struct gates){.percents = {limit, -1, -1}});
    struct outcome outcome = {number_at(verdict, "change_percent"),
                              number_at(verdict, "margin_percent"),
                              number_at(verdict, "scale"),
                              (true_ns[1] / true_ns[0] - 1) * 100,
                              number_at(verdict, "more_builds"),
                              json_is_true(json_object_get(verdict, "passed")),
                              json_is_true(json_object_get(verdict, "conclusive")),
                              ""};
    const json_t *causes = json_object_get(verdict, "causes");
    snprintf(outcome.first_cause, sizeof outcome.first_cause, "%s",
             text_at(json_array_get(causes, 0), "name"));
    double sum_ns = number_at(verdict, "remainder_ns");
    for (size_t i = 0; i < json_array_size(causes); i++)
        sum_ns += number_at(json_array_get(causes, i), "delta_ns");
    assert_true(sum_ns == number_at(verdict, "whole_build_ns"));
    json_decref(verdict);
    comparison_free(&comparison);
    baseline_free(&sides[SIDE_BASE]);
    baseline_free(&sides[SIDE_NEW]);
    return outcome;
}

static void random_designs(uint64_t seed, struct design *base, struct design *new) {
    *base = plain;
    base->seed = seed;
    base->noise = 0.1;
    *new = *base;
    new->edited = 1 + random_below(&seed, HEADERS / 2);
    new->is_counted = random_below(&seed, 2);
    new->growth = (new->is_counted ? 1.2 : 5) + random_below(&seed, 40) / 10.0;
    new->edited = new->is_counted ? new->edited : 1 + new->edited / 4;
}

static void swapping_the_sides_inverts_the_change(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct design base;
        struct design new;
        random_designs(seed, &base, &new);
        struct outcome there = judge(base, new, -1);
        struct outcome back = judge(new, base, -1);
        assert_true(fabs((1 + there.percent / 100) * (1 + back.percent / 100) - 1) < 0.01);
        assert_true(fabs(there.percent - there.truth) < there.margin);
    }
}

static void scaling_one_side_changes_nothing(void **state) {
    (void)state;
    for (uint64_t seed = 1, random = 7; seed <= SEEDS; seed++) {
        struct design sides[2];
        random_designs(seed, sides, sides + 1);
        struct outcome before = judge(sides[SIDE_BASE], sides[SIDE_NEW], 5);
        sides[seed % 2].speed = exp(random_below(&random, 400) / 100.0 - 1.5);
        struct outcome after = judge(sides[SIDE_BASE], sides[SIDE_NEW], 5);
        assert_true(fabs(after.percent - before.percent) <=
                    (seed % 2 ? 0.011 : 0.1 * before.margin));
        assert_string_equal(after.first_cause, before.first_cause);
    }
}

static void noise_alone_is_no_change(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct outcome outcome =
            judge((struct design){seed, 1, 0.2, .compiler = 1, .builds = 1},
                  (struct design){seed, 1.7, 0.3, .compiler = 1, .builds = 1}, 0);
        assert_true(outcome.percent == 0 && outcome.has_passed && fabs(outcome.scale - 1.7) < 0.15);
    }
}

static void one_part_cannot_move_the_scale(void **state) {
    (void)state;
    struct design slow = plain;
    slow.edited = 1;
    slow.growth = 1000;
    struct outcome outcome = judge(plain, slow, 5);
    assert_true(outcome.scale == 1 && fabs(outcome.percent - outcome.truth) < 0.01 &&
                !outcome.has_passed);
    assert_string_equal(outcome.first_cause, "a.h");
}

static void a_scale_that_the_machine_does_not_explain_is_a_change(void **state) {
    (void)state;
    struct design slow = plain;
    slow.speed = 3;
    slow.compiler = 3;
    struct outcome outcome = judge(plain, slow, 5);
    assert_true(outcome.scale == 3 && outcome.percent == 200 && !outcome.has_passed);
    slow.compiler = 2;
    assert_false(judge(plain, slow, 5).is_conclusive);
}

static void the_builds_that_are_asked_for_settle_a_doubt(void **state) {
    (void)state;
    struct design sides[] = {plain, {0, 1, 0, 4, 2, true, 1, 1}};
    struct outcome first = judge(sides[SIDE_BASE], sides[SIDE_NEW], -1);
    double limit = first.percent + first.margin / 2.1;
    struct outcome doubtful = judge(sides[SIDE_BASE], sides[SIDE_NEW], limit);
    assert_true(doubtful.has_passed && !doubtful.is_conclusive && doubtful.more_builds == 4);
    sides[SIDE_BASE].builds = sides[SIDE_NEW].builds = 4;
    struct outcome fourth = judge(sides[SIDE_BASE], sides[SIDE_NEW], limit);
    assert_true(!fourth.is_conclusive && fabs(fourth.margin - first.margin / 2) < 0.02);
    sides[SIDE_BASE].builds = sides[SIDE_NEW].builds = 5;
    struct outcome fifth = judge(sides[SIDE_BASE], sides[SIDE_NEW], limit);
    assert_true(fifth.is_conclusive && fifth.has_passed);
}

static void only_a_cause_in_the_counts_fails_an_estimate_within_its_margin(void **state) {
    (void)state;
    for (int is_counted = 0; is_counted < 2; is_counted++) {
        struct design slow = {0, 1, 0, 1, 8, is_counted, 1, 1};
        struct outcome first = judge(plain, slow, -1);
        struct outcome doubtful = judge(plain, slow, first.percent - first.margin / 2);
        assert_true(first.percent > 10 && !doubtful.is_conclusive &&
                    doubtful.has_passed != is_counted);
    }
}

/* A build in which each end ran at a speed of its own. */
struct flagged {
    const char *flags;
    double speeds[2];   /* Of the front end and the back end, as factors of time. */
    double slow_passes; /* A factor of the time of a fifth of the passes. */
    double all_passes;  /* And of all. */
    double rest;
};

#define PASSES 10

static void add_part(struct baseline *baseline, struct baseline_unit *unit, enum part_kind kind,
                     const char *name, double ns) {
    struct part_facts facts = {.name = baseline_name(baseline, kind, name),
                               .measures = {1, 100, 100, 100}};
    facts.name->is_library = true;
    VECTOR_PUSH(&unit->parts, baseline_part(baseline, facts, ns));
    unit->cpu_ns += kind <= PART_PROCESS ? ns : 0;
}

static void make_flagged_build(struct baseline *baseline, struct flagged design) {
    baseline_init(baseline);
    baseline->speed = (struct machine_speed){3e5, 1000, 1, 1};
    for (unsigned i = 0; i < UNITS; i++) {
        struct baseline_unit *unit = baseline_add_unit(baseline);
        const char *name = baseline_text(baseline, (char[]){(char)('a' + i), '.', 'c', '\0'});
        *unit =
            (struct baseline_unit){name,         name,        "compile",         "",         "cc",
                                   design.flags, .needs = "", .precompiled = "", .builds = 1};
        for (unsigned j = 0; j < PASSES; j++) {
            char letter[] = {(char)('a' + j), '\0'};
            double pass_ns =
                60 * MS * design.speeds[1] * design.all_passes * (j % 5 ? 1 : design.slow_passes);
            add_part(baseline, unit, PART_PASS, letter, pass_ns);
            add_part(baseline, unit, PART_FUNCTION, letter, pass_ns);
            add_part(baseline, unit, PART_PHASE, letter, 30 * MS * design.speeds[0]);
            add_part(baseline, unit, PART_HEADER, letter, 30 * MS * design.speeds[0]);
        }
        add_part(baseline, unit, PART_PROCESS, "", 100 * MS * design.rest);
    }
}

static struct outcome judge_flags(struct flagged new) {
    struct baseline sides[2];
    make_flagged_build(&sides[SIDE_BASE], (struct flagged){"-O2\n", {1, 1}, 1, 1, 1});
    make_flagged_build(&sides[SIDE_NEW], new);
    struct comparison comparison;
    comparison_make(&comparison, &sides[SIDE_BASE], &sides[SIDE_NEW]);
    json_t *verdict = verdict_make(&comparison, &(struct gates){.percents = {5, -1, -1}});
    struct outcome outcome = {.percent = number_at(verdict, "change_percent"),
                              .margin = number_at(verdict, "margin_percent"),
                              .has_passed = json_is_true(json_object_get(verdict, "passed"))};
    json_decref(verdict);
    comparison_free(&comparison);
    baseline_free(&sides[SIDE_BASE]);
    baseline_free(&sides[SIDE_NEW]);
    return outcome;
}

#define SANITIZED "-O2\n-fsanitize=address\n"

static void each_end_is_measured_by_its_own_unchanged_work(void **state) {
    (void)state;
    for (int step = -2; step <= 2; step++) {
        double speed = 1 + 0.1 * step;
        struct outcome costly = judge_flags((struct flagged){SANITIZED, {1, speed}, 2.5, 1, 1.2});
        assert_true(fabs(costly.percent - 20) < costly.margin && costly.margin < 9 &&
                    !costly.has_passed);
        struct outcome idle = judge_flags((struct flagged){SANITIZED, {1, speed}, 1, 1, 1.8});
        assert_true(fabs(idle.percent) < 4 && idle.has_passed);
    }
}

static void passes_that_all_slow_are_no_slower_machine(void **state) {
    (void)state;
    struct outcome other_level = judge_flags((struct flagged){"-O3\n", {1, 1}, 1, 1.25, 1.17});
    struct outcome far_off = judge_flags((struct flagged){SANITIZED, {1, 1}, 1, 2, 1.67});
    assert_true(fabs(other_level.percent - 16.7) < 0.5 && fabs(far_off.percent - 66.7) < 0.5);
}

static void the_rest_of_a_process_goes_by_its_time_if_that_is_far_off(void **state) {
    (void)state;
    assert_true(fabs(judge_flags((struct flagged){SANITIZED, {1, 1}, 1, 1, 5}).percent - 40) < 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(swapping_the_sides_inverts_the_change),
        cmocka_unit_test(scaling_one_side_changes_nothing),
        cmocka_unit_test(noise_alone_is_no_change),
        cmocka_unit_test(one_part_cannot_move_the_scale),
        cmocka_unit_test(a_scale_that_the_machine_does_not_explain_is_a_change),
        cmocka_unit_test(the_builds_that_are_asked_for_settle_a_doubt),
        cmocka_unit_test(only_a_cause_in_the_counts_fails_an_estimate_within_its_margin),
        cmocka_unit_test(each_end_is_measured_by_its_own_unchanged_work),
        cmocka_unit_test(passes_that_all_slow_are_no_slower_machine),
        cmocka_unit_test(the_rest_of_a_process_goes_by_its_time_if_that_is_far_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
