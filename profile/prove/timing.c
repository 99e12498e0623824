#include "profile/prove/timing.h"

#include "profile/compare/noise.h"
#include "profile/prove/estimate.h"
#include "profile/prove/sameness.h"
#include "profile/replay/making.h"
#include "profile/util/files.h"
#include <sys/stat.h>

/* A link of the same code takes another time if its objects' debug information has changed so. */
#define OTHER_SIZE 0.02

/* The steps that are timed against each other: most often one on each side. */
struct subject {
    struct sampled item;
    step_list steps[2];
};

struct timekeeper {
    struct experiment *experiment;
    const struct timing_request *request;
    struct map subjects; /* By a step of theirs. */
    struct map recorded; /* The recording's steps, by their keys. */
    const char *folders[2];
    size_t groups;
    bool has_learnt;
};

static double sum_of(const step_list *steps) {
    double ns = 0;
    VECTOR_FOR_EACH (step, steps)
        ns += (*step)->cpu_ns;
    return ns;
}

static double time_taken(const step_list *steps) {
    double ns = 0;
    VECTOR_FOR_EACH (step, steps)
        ns += (*step)->made_ns;
    return ns;
}

static const struct step *first_step(const struct subject *subject) {
    return subject->steps[subject->steps[SIDE_NEW].count > 0].items[0];
}

static bool can_replay(const struct subject *subject) {
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (step, &subject->steps[side]) {
            if ((*step)->refusal)
                return false;
        }
    }
    return true;
}

static void add_orders(const struct timekeeper *self, order_list *orders,
                       const struct subject *subject, enum side side, size_t group) {
    VECTOR_FOR_EACH (step, &subject->steps[side])
        VECTOR_PUSH(orders, (struct order){side, *step, LEVEL_REAL, self->folders[side], group,
                                           .may_fail = self->request->commands != NULL});
}

/* The sum of the next orders, or 0 unless all have succeeded. */
static double take_times(const struct order **order, size_t count) {
    double ns = 0;
    bool are_done = true;
    for (; count; count--, ++*order) {
        ns += (*order)->cpu_ns;
        are_done &= (*order)->cpu_ns && !(*order)->errors;
    }
    return are_done ? ns : 0;
}

static void add_round(struct sampled *item, double base_ns, double new_ns) {
    item->sums_ns[SIDE_BASE] += base_ns;
    item->sums_ns[SIDE_NEW] += new_ns;
    item->rounds++;
}

/* The builds themselves are its round. */
static void take_built_times(struct subject *subject) {
    add_round(&subject->item, sum_of(&subject->steps[SIDE_BASE]),
              sum_of(&subject->steps[SIDE_NEW]));
    subject->item.is_apart = true;
    subject->item.noise = NOISE_SIDE_BY_SIDE;
}

static struct map steps_by_key(const struct plan *plan) {
    struct map steps = MAP_OF(const struct step *);
    VECTOR_FOR_EACH (step, &plan->steps)
        *(const struct step **)map_get(&steps, (*step)->key) = *step;
    return steps;
}

static void rebuild_crates(struct timekeeper *self) {
    struct experiment *experiment = self->experiment;
    struct recorded *firsts[] = {experiment->sides[SIDE_BASE]->built,
                                 experiment->sides[SIDE_NEW]->built};
    if (!real_build_repeat_crates(experiment, self->request->commands))
        return;
    struct map steps[] = {steps_by_key(&experiment->sides[SIDE_BASE]->built->plan),
                          steps_by_key(&experiment->sides[SIDE_NEW]->built->plan)};
    VECTOR_FOR_EACH (item, &self->subjects.values) {
        struct subject *subject = *item;
        const struct step **base =
            subject->item.is_lone ? NULL : map_find(&steps[SIDE_BASE], first_step(subject)->key);
        const struct step **new =
            base && (*base)->kind == STEP_CRATE ? map_find(&steps[SIDE_NEW], (*base)->key) : NULL;
        if (new)
            add_round(&subject->item, (*base)->cpu_ns, (*new)->cpu_ns);
    }

    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        map_free(&steps[side]);
        experiment->sides[side]->built = firsts[side];
    }
}

static bool time_pairs(void *context, const sample_list *items) {
    struct timekeeper *self = context;
    order_list orders = {0};
    unsigned rounds = 0;
    bool has_crates = false;
    VECTOR_FOR_EACH (item, items) {
        rounds += (*item)->rounds;
        has_crates |= first_step((*item)->subject)->kind == STEP_CRATE;
        self->groups++;
        for (enum side side = SIDE_BASE; side <= SIDE_NEW && !(*item)->noise; side++)
            add_orders(self, &orders, (*item)->subject, side, self->groups);
    }
    making_run(self->experiment, &orders);
    const struct order *order = orders.items;
    VECTOR_FOR_EACH (item, items) {
        struct subject *subject = (*item)->subject;
        if ((*item)->noise)
            continue;
        double base_ns = take_times(&order, subject->steps[SIDE_BASE].count);
        double new_ns = take_times(&order, subject->steps[SIDE_NEW].count);
        if (base_ns && new_ns)
            add_round(*item, base_ns, new_ns);
        else if (self->request->commands && !(*item)->rounds)
            take_built_times(subject);
    }
    free(orders.items);
    if (has_crates)
        rebuild_crates(self);
    VECTOR_FOR_EACH (item, items)
        rounds -= (*item)->rounds;
    return rounds && experiment_goes_on(self->experiment);
}

static void learn_from(struct experiment *experiment, enum side side, const char *folder) {
    struct build_side *own = experiment->sides[side];
    own->timed = arena_allocate(&experiment->arena, sizeof *own->timed);
    own->timed->folder = arena_copy(&experiment->arena,
                                    view_spell(&own->view, experiment->recorded->build.directory));
    free(plan_load(own->timed, folder, &own->view, NULL));
    VECTOR_FOR_EACH (pair, &experiment->pairs) {
        struct step *step = pair->sides[side];
        const struct step *run =
            step ? plan_maker(&own->timed->plan, making_output_path(experiment, side, step)) : NULL;
        if (!run || step->is_as_recorded || step->kind != STEP_COMPILE) {
            if (step && !step->is_as_recorded && side != experiment->recorded_side)
                step->work = 0;
            continue;
        }
        step->reads = run->reads;
        step->reads_unknown = run->reads_unknown;
        step->work = run->work;
        step->peak_rss_bytes = run->peak_rss_bytes;
    }
}

static void set_work(const struct timekeeper *self, struct subject *subject) {
    double work[2] = {0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (step, &subject->steps[side])
            work[side] += (double)(*step)->work;
    }
    subject->item.has_work = work[SIDE_BASE] && work[SIDE_NEW];
    subject->item.work_change = subject->item.has_work ? (work[SIDE_NEW] - work[SIDE_BASE]) /
                                                             work[self->experiment->recorded_side]
                                                       : 0;
}

static bool run_alone(void *context, const sample_list *items) {
    struct timekeeper *self = context;
    struct experiment *experiment = self->experiment;
    enum side side = !experiment->recorded_side;
    order_list orders = {0};
    for (size_t i = 0; i < items->count && !self->request->commands && !self->request->recording;
         i++)
        add_orders(self, &orders, items->items[i]->subject, side, 0);
    making_run(experiment, &orders);
    const struct order *order = orders.items;
    VECTOR_FOR_EACH (item, items) {
        const step_list *steps = &((struct subject *)(*item)->subject)->steps[side];
        double ns = self->request->commands    ? sum_of(steps)
                    : self->request->recording ? time_taken(steps)
                                               : take_times(&order, steps->count);
        *((*item)->is_lone ? &(*item)->sums_ns[side] : &(*item)->alone_ns) =
            steps->count && steps->items[0]->farm && !self->request->commands ? 0 : ns;
    }
    free(orders.items);
    for (side = SIDE_BASE; side <= SIDE_NEW && !self->has_learnt && !self->request->commands;
         side++)
        learn_from(experiment, side, self->folders[side]);
    self->has_learnt = true;
    VECTOR_FOR_EACH (subject, &self->subjects.values)
        set_work(self, *subject);
    return experiment_goes_on(experiment);
}

static struct subject *subject_of(struct timekeeper *self, const struct step *step) {
    struct subject *subject = map_get_bytes(&self->subjects, &step, sizeof(void *));
    subject->item.subject = subject;
    return subject;
}

/* A batch is timed against the sources that it takes in. */
static void find_subjects(struct timekeeper *self) {
    struct map batches[] = {experiment_lone_readers(self->experiment, SIDE_BASE),
                            experiment_lone_readers(self->experiment, SIDE_NEW)};
    VECTOR_FOR_EACH (pair, &self->experiment->pairs) {
        const struct step *step = step_pair_any(pair);
        struct step **batch = step_pair_is_lone(pair) && step->source
                                  ? map_find(&batches[!pair->sides[SIDE_NEW]], step->source)
                                  : NULL;
        struct subject *subject =
            step->kind == STEP_ARCHIVE
                ? NULL
                : subject_of(self, batch && !step_precompiles(*batch) ? *batch : step);
        for (enum side side = SIDE_BASE; side <= SIDE_NEW && subject; side++) {
            if (pair->sides[side])
                VECTOR_PUSH(&subject->steps[side], pair->sides[side]);
        }
    }
    map_free(&batches[SIDE_BASE]);
    map_free(&batches[SIDE_NEW]);
}

static void describe(struct timekeeper *self, struct subject *subject) {
    struct experiment *experiment = self->experiment;
    struct sampled *item = &subject->item;
    item->is_lone = !subject->steps[SIDE_BASE].count || !subject->steps[SIDE_NEW].count;
    item->is_apart = step_precompiles(first_step(subject));
    VECTOR_FOR_EACH (step, &subject->steps[experiment->recorded_side]) {
        const struct step **recorded =
            experiment->sides[SIDE_BASE]->built ? map_find(&self->recorded, (*step)->key) : NULL;
        item->recorded_ns += fmax(recorded ? (*recorded)->cpu_ns : (*step)->cpu_ns, 1);
        item->must_pair |= !self->request->commands && (*step)->kind == STEP_COMPILE &&
                           !making_has_output(experiment, *step);
    }
    if (self->request->commands && !item->is_lone && !can_replay(subject))
        take_built_times(subject);
}

static double size_of(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 ? (double)status.st_size : 0;
}

/* `others` has the outputs that are not the same on both sides, and gains the pair's if that is so.
 */
static bool gives_other_output(struct experiment *experiment, const struct step_pair *pair,
                               struct map *others) {
    const struct step *base = pair->sides[SIDE_BASE];
    const struct step *new = pair->sides[SIDE_NEW];
    bool is_other = !base || !new;
    if (!is_other && new->kind == STEP_COMPILE)
        is_other = !step_precompiles(new) &&
                   (!sameness_of_objects(experiment, pair) ||
                    fabs(size_of(new->made[LEVEL_REAL]) / size_of(base->made[LEVEL_REAL]) - 1) >
                        OTHER_SIZE);
    else if (!is_other)
        is_other = !steps_have_same_command(base, new);
    for (size_t i = 0; new &&i < new->inputs.count; i++)
        is_other |= map_find(others, new->inputs.items[i]) != NULL;
    if (is_other)
        map_get(others, step_pair_any(pair)->output);
    return is_other;
}

static struct estimate estimate_items(struct timekeeper *self, sample_list items) {
    struct experiment *experiment = self->experiment;
    struct sampling sampling = {items,
                                experiment->recorded_side,
                                plan_cpu_ns(&experiment->recorded->plan),
                                self->request->limit_percent,
                                experiment->recorded == experiment->sides[SIDE_BASE]->built ? 1 : 0,
                                self->request->spare_ns};
    struct estimate estimate =
        items.count ? estimate_change(&sampling, &(struct timer){time_pairs, run_alone, self})
                    : (struct estimate){0};
    VECTOR_FOR_EACH (item, &items) {
        const step_list *steps =
            &((struct subject *)(*item)->subject)->steps[!experiment->recorded_side];
        double ns = (*item)->recorded_ns +
                    (experiment->recorded_side == SIDE_BASE ? 1 : -1) * (*item)->delta_ns;
        VECTOR_FOR_EACH (step, steps)
            (*step)->cpu_ns = fmax(ns, 1) / (double)steps->count;
    }
    free(items.items);
    return estimate;
}

static struct estimate estimate_compiles(struct timekeeper *self, struct timing *timing) {
    sample_list items = {0};
    VECTOR_FOR_EACH (each, &self->subjects.values) {
        struct subject *subject = *each;
        describe(self, subject);
        if (first_step(subject)->kind != STEP_LINK)
            VECTOR_PUSH(&items, &subject->item);
    }
    struct estimate estimate = estimate_items(self, items);
    VECTOR_FOR_EACH (each, &self->subjects.values) {
        const struct subject *subject = *each;
        const struct build_unit *unit = first_step(subject)->unit;
        size_t count =
            subject->steps[subject->steps[SIDE_NEW].count > subject->steps[SIDE_BASE].count].count;
        timing->reached += !unit || unit->kind == UNIT_COMPILE ? count : 0;
        timing->paired += (!unit || unit->kind == UNIT_COMPILE) && subject->item.rounds ? count : 0;
        timing->has_other_work |= subject->item.is_lone || subject->item.work_change != 0;
    }
    return estimate;
}

/* A link that is given the same objects costs the same. */
static struct estimate estimate_links(struct timekeeper *self) {
    struct map others = MAP_OF(bool);
    sample_list items = {0};
    for (enum step_kind kind = STEP_COMPILE; kind <= STEP_LINK; kind++) {
        VECTOR_FOR_EACH (pair, &self->experiment->pairs) {
            const struct step *step = step_pair_any(pair);
            if (step->kind != kind || !gives_other_output(self->experiment, pair, &others) ||
                kind != STEP_LINK)
                continue;
            struct subject *subject = subject_of(self, step);
            if (can_replay(subject) || self->request->commands)
                VECTOR_PUSH(&items, &subject->item);
        }
    }
    map_free(&others);
    return estimate_items(self, items);
}

struct timing timing_measure(struct experiment *experiment, const struct timing_request *request) {
    struct timekeeper self = {
        experiment,
        request,
        MAP_OF(struct subject),
        steps_by_key(&experiment->recorded->plan),
        {runner_path(experiment->runner, ""),
         request->recording ? request->recording : runner_path(experiment->runner, "")},
        .groups = 0};
    struct timing timing = {.base_ns = plan_cpu_ns(&experiment->recorded->plan)};

    find_subjects(&self);
    struct estimate compiles = estimate_compiles(&self, &timing);
    struct estimate links = experiment_goes_on(experiment) || request->commands
                                ? estimate_links(&self)
                                : (struct estimate){0};
    timing.change = (struct estimate){compiles.delta_ns + links.delta_ns,
                                      hypot(compiles.margin_ns, links.margin_ns),
                                      hypot(compiles.floor_ns, links.floor_ns)};
    timing.base_ns -= experiment->recorded_side == SIDE_NEW ? timing.change.delta_ns : 0;
    VECTOR_FOR_EACH (subject, &self.subjects.values) {
        free(((struct subject *)*subject)->steps[SIDE_BASE].items);
        free(((struct subject *)*subject)->steps[SIDE_NEW].items);
    }
    map_free(&self.subjects);
    map_free(&self.recorded);
    return timing;
}
