#include "profile/replay/experiment.h"

/* A target may have been renamed, and its objects with it. */
static void pair_by_source(const struct map *pairs) {
    struct map lone = MAP_OF(struct step_pair *);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (item, &pairs->values) {
            struct step_pair *pair = *item;
            if (pair->sides[!side] || !pair->sides[side] || !pair->sides[side]->source)
                continue;
            struct step_pair **other = map_get(&lone, pair->sides[side]->source);
            if (side == SIDE_NEW && *other) {
                (*other)->sides[SIDE_NEW] = pair->sides[SIDE_NEW];
                pair->sides[SIDE_NEW] = NULL;
            }
            *other = side == SIDE_BASE ? pair : NULL;
        }
    }
    map_free(&lone);
}

void experiment_pair_steps(struct experiment *self) {
    struct map pairs = MAP_OF(struct step_pair);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (step, &self->sides[side]->plan.steps)
            ((struct step_pair *)map_get(&pairs, (*step)->key))->sides[side] = *step;
    }
    pair_by_source(&pairs);
    self->pairs.count = 0;
    VECTOR_FOR_EACH (item, &pairs.values) {
        const struct step_pair *pair = *item;
        if (pair->sides[SIDE_BASE] != pair->sides[SIDE_NEW])
            VECTOR_PUSH(&self->pairs, *pair);
    }
    map_free(&pairs);
}

void experiment_fail(struct experiment *self, enum side side, const struct step *step,
                     const struct task *task) {
    if (experiment_goes_on(self))
        self->failure = (struct failure){side, step, runner_errors(self->runner, task),
                                         runner_error(self->runner, task)};
}

struct map experiment_lone_readers(const struct experiment *self, enum side side) {
    struct map readers = MAP_OF(struct step *);
    VECTOR_FOR_EACH (pair, &self->pairs) {
        struct step *step = pair->sides[!side] ? NULL : pair->sides[side];
        for (size_t i = 0; step && step->kind == STEP_COMPILE && i < step->reads.count; i++)
            *(struct step **)map_get(&readers, step->reads.items[i]) = step;
    }
    return readers;
}
