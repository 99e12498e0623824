#include "profile/prove/examination.h"

#include "profile/util/prose.h"

/* By their paths. Steps and differences point into them, so they last until the program ends. */
static struct map objects = {.value_size = sizeof(struct object *)};

static struct object *open_object(const char *path, const struct step *step, enum level level) {
    struct object **object = map_get(&objects, path);
    return *object = *object ? *object : object_open(path, step, level == LEVEL_FRONT_END);
}

struct object *examination_foreign_object(const char *path) {
    return open_object(path, NULL, LEVEL_REAL);
}

struct examined_step *examination_step(struct examination *self, const struct step *step) {
    return map_get_bytes(&self->steps, &step, sizeof(void *));
}

void examination_report(struct examination *self, const char *symbol, const struct step *step,
                        const char *reason, bool is_certain) {
    VECTOR_PUSH(&self->differences,
                (struct difference){symbol, step, reason, is_certain, .file = NULL});
}

const char *examination_file(struct examination *self, struct step *step, enum level level) {
    struct examined_step *state = examination_step(self, step);
    if (level == LEVEL_REAL ? making_has_output(self->experiment, step) : step->made[level] != NULL)
        return step->made[level];
    VECTOR_FOR_EACH (order, &self->wanted) {
        if (state->is_tried[level] && order->step == step && order->level == level)
            return NULL;
    }
    const char *cause = step->refusal   ? step->refusal
                        : state->errors ? state->errors
                                        : "its compiler wrote nothing";
    if (state->is_tried[level] || step->refusal)
        examination_report(self, step->name, step,
                           say(&self->experiment->arena,
                               "it cannot be made again to be compared: %.*s",
                               (int)strcspn(cause, "\n"), cause),
                           false);
    else
        VECTOR_PUSH(&self->wanted, (struct order){state->side, step, level, .may_fail = true});
    state->is_tried[level] = true;
    return NULL;
}

/* Returns whether the step has a file at that level which is no object. */
static bool is_unreadable(struct examination *self, struct step *step, enum level level) {
    const char *file = step->objects[level] ? NULL : examination_file(self, step, level);
    if (file)
        step->objects[level] = open_object(file, step, level);
    return file && !step->objects[level];
}

struct object *examination_object(struct examination *self, struct step *step, enum level level) {
    if (level == LEVEL_REAL && !is_unreadable(self, step, level))
        return step->objects[level];
    level = level == LEVEL_REAL ? LEVEL_SECTIONED : level;
    if (is_unreadable(self, step, level))
        examination_report(self, step->name, step,
                           "its output is no object of a kind that ccprof can read", false);
    return step->objects[level];
}

bool examination_make_wanted(struct examination *self) {
    bool has_any = self->wanted.count > 0;
    for (enum level level = LEVEL_REAL; level < LEVEL_COUNT; level++) {
        order_list orders = {0};
        VECTOR_FOR_EACH (order, &self->wanted) {
            if (order->level == level)
                VECTOR_PUSH(&orders, *order);
        }
        if (orders.count)
            making_run(self->experiment, &orders);
        VECTOR_FOR_EACH (order, &orders)
            examination_step(self, order->step)->errors = order->errors;
        free(orders.items);
    }
    self->wanted.count = 0;
    return has_any && experiment_goes_on(self->experiment);
}
