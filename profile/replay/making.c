#include "profile/replay/making.h"

#include "profile/replay/commands.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

/* Each level has its own precompiled header, and the text goes with the front end's. */
static enum level level_of_header(enum level level) {
    return level == LEVEL_TEXT ? LEVEL_FRONT_END : level;
}

static unsigned *standing_level(struct build_side *side, const struct step *header) {
    side->precompiled.value_size = sizeof(unsigned);
    return map_get_bytes(&side->precompiled, &header, sizeof(void *));
}

const char *making_output_path(struct experiment *experiment, enum side side,
                               const struct step *step) {
    struct view *view = &experiment->sides[side]->view;
    bool has_own = step->kind != STEP_COMPILE || step_precompiles(step) ||
                   invocation_has(&step->invocation, ARGUMENT_COMPILE_ONLY);
    return has_own && view_has(view, step->output)
               ? step->output
               : plan_path(experiment->runner->scratch,
                           say(&experiment->arena, "%d-%016" PRIx64 ".o", side,
                               map_hash(step->key, strlen(step->key))));
}

bool making_has_output(struct experiment *experiment, struct step *step) {
    if (step->made[LEVEL_REAL] || !step->is_as_recorded || step->kind == STEP_ARCHIVE ||
        step_precompiles(step) || invocation_has(&step->invocation, ARGUMENT_ASSEMBLY_ONLY))
        return step->made[LEVEL_REAL] != NULL;
    const char *copy = runner_path(experiment->runner, ".o");
    uint64_t written_at = files_changed_at(step->output);
    if (written_at + FILE_CLOCK_LAG_NS >= step->start_epoch_ns &&
        written_at <= step->end_epoch_ns && files_copy(step->output, copy) &&
        files_changed_at(step->output) == written_at)
        step->made[LEVEL_REAL] = copy;
    return step->made[LEVEL_REAL] != NULL;
}

void making_keep_output(struct experiment *experiment, enum side side, struct step *step) {
    struct build_side *own = experiment->sides[side];
    const char *copy = runner_path(experiment->runner, ".o");
    if (step_precompiles(step))
        *standing_level(own, step) = LEVEL_REAL + 1;
    else if (view_has(&own->view, step->output) &&
             !invocation_has(&step->invocation, ARGUMENT_ASSEMBLY_ONLY) &&
             link(view_file(&own->view, step->output), copy) == 0)
        step->made[LEVEL_REAL] = copy;
}

struct needs {
    struct experiment *experiment;
    struct map seen;
    order_list missing;
    order_list inputs; /* Of links and archives. */
};

static bool is_new(struct needs *needs, enum side side, const void *thing) {
    const void *key[] = {thing, needs->experiment->sides[side]};
    return !map_find_bytes(&needs->seen, key, sizeof key) &&
           map_get_bytes(&needs->seen, key, sizeof key);
}

/* A linker also opens the libraries that its libraries need, and the members of thin archives. */
static void add_inputs(struct needs *needs, enum side side, const struct step *step,
                       bool is_direct) {
    VECTOR_FOR_EACH (path, &step->inputs) {
        struct step *maker = plan_earlier_maker(&needs->experiment->sides[side]->plan, *path, step);
        if (!maker || (!is_direct && maker->kind != STEP_LINK) || !is_new(needs, side, maker))
            continue;
        VECTOR_PUSH(&needs->inputs, (struct order){side, maker, .level = LEVEL_REAL});
        if (!making_has_output(needs->experiment, maker) && is_new(needs, SIDE_BASE, maker->made))
            VECTOR_PUSH(&needs->missing, (struct order){side, maker, .level = LEVEL_REAL});
    }
}

static void add_needs(struct needs *needs, const struct order *order) {
    struct build_side *side = needs->experiment->sides[order->side];
    struct step *header = plan_maker(&side->plan, order->step->precompiled);
    enum level level = level_of_header(order->level);
    if (header && header != order->step && *standing_level(side, header) != level + 1 &&
        is_new(needs, order->side, header))
        VECTOR_PUSH(&needs->missing,
                    (struct order){order->side, header, level, .may_fail = order->may_fail});
    size_t next = needs->inputs.count;
    add_inputs(needs, order->side, order->step, true);
    for (; next < needs->inputs.count; next++) {
        const struct step *input = needs->inputs.items[next].step;
        add_inputs(needs, order->side, input, input->kind == STEP_ARCHIVE);
    }
}

/* A view leaves out objects and libraries, of which most are the build's own. */
static void bring_foreign_inputs(struct view *view, const struct plan *plan,
                                 const struct step *step) {
    VECTOR_FOR_EACH (path, &step->inputs) {
        if (view_has(view, *path) && !plan_maker(plan, *path) &&
            !files_exist(view_file(view, *path), ""))
            view_copy_in(view, *path, *path);
    }
}

// NOLINTBEGIN(misc-no-recursion): a step needs only those before it in its plan
static bool prepare(struct experiment *experiment, const order_list *orders) {
    struct needs needs = {experiment, MAP_OF(bool), .missing = {0}};
    VECTOR_FOR_EACH (order, orders)
        add_needs(&needs, order);
    if (needs.missing.count)
        making_run(experiment, &needs.missing);
    VECTOR_FOR_EACH (input, &needs.inputs) {
        struct view *view = &experiment->sides[input->side]->view;
        if (input->step->made[LEVEL_REAL] && view_has(view, input->step->output))
            view_link_in(view, input->step->output, input->step->made[LEVEL_REAL]);
    }
    free(needs.missing.items);
    free(needs.inputs.items);
    map_free(&needs.seen);
    return experiment_goes_on(experiment);
}

static struct task task_for(struct experiment *experiment, const struct order *order) {
    struct build_side *side = experiment->sides[order->side];
    const char *output = making_output_path(experiment, order->side, order->step);
    bring_foreign_inputs(&side->view, &side->plan, order->step);
    view_write(&side->view, output, NULL, 0);
    files_make_folder(view_file(&side->view, order->step->folder));
    struct task task =
        commands_task(experiment->runner, &side->view, order->step, order->level, output);
    if (!order->group && order->step->kind == STEP_COMPILE)
        commands_use_farm(&task, order->step, order->level);
    task.recording = task.may_use_farm ? NULL : order->recording;
    task.group = order->group;
    task.shared_cores = order->group ? 1 : 0;
    task.is_vital = !order->may_fail;
    return task;
}

static void take_output(struct experiment *experiment, const struct order *order) {
    struct build_side *side = experiment->sides[order->side];
    struct step *step = order->step;
    step->made_ns = order->level == LEVEL_REAL ? order->cpu_ns : step->made_ns;
    if (step_precompiles(step)) {
        *standing_level(side, step) = order->level + 1;
        return;
    }
    const char *kept = runner_path(experiment->runner, order->level == LEVEL_TEXT ? ".i" : ".o");
    if (rename(view_file(&side->view, making_output_path(experiment, order->side, step)), kept) < 0)
        return;
    /* An object that has been read is mapped, and lasts. */
    if (step->made[order->level] && !step->objects[order->level])
        unlink(step->made[order->level]);
    step->made[order->level] = kept;
    step->objects[order->level] = NULL;
}

static bool run_wave(struct experiment *experiment, order_list *orders) {
    if (!experiment_goes_on(experiment) || !prepare(experiment, orders))
        return false;
    task_list tasks = {0};
    VECTOR_FOR_EACH (order, orders)
        VECTOR_PUSH(&tasks, task_for(experiment, order));
    runner_run(experiment->runner, tasks.items, tasks.count);
    for (size_t i = 0; i < tasks.count; i++) {
        struct order *order = &orders->items[i];
        const struct task *task = &tasks.items[i];
        order->cpu_ns = task->cpu_ns;
        order->log = task->log;
        if (task->has_succeeded)
            take_output(experiment, order);
        else if (task->has_ended && order->may_fail)
            order->errors = runner_errors(experiment->runner, task);
        else if (task->has_ended)
            experiment_fail(experiment, order->side, order->step, task);
    }
    free(tasks.items);
    return experiment_goes_on(experiment);
}

/* How long a chain of steps comes before it. A step must not run while
 * one that it needs is being written again. */
static size_t wave_of(const struct plan *plan, const struct step *step, struct map *waves) {
    size_t *wave = map_get_bytes(waves, &step, sizeof(void *));
    if (*wave)
        return *wave - 1;
    *wave = 1;
    for (size_t i = 0; i <= step->inputs.count; i++) {
        const struct step *maker =
            plan_maker(plan, i < step->inputs.count ? step->inputs.items[i] : step->precompiled);
        size_t its = maker && maker != step ? wave_of(plan, maker, waves) + 2 : 1;
        *wave = its > *wave ? its : *wave;
    }
    return *wave - 1;
}

bool making_run(struct experiment *experiment, order_list *orders) {
    struct map known = MAP_OF(size_t);
    struct map of_groups = MAP_OF(size_t);
    AUTO_FREE size_t **waves = xcalloc(orders->count + 1, sizeof *waves);
    size_t last = 0;
    for (size_t i = 0; i < orders->count; i++) {
        const struct order *order = &orders->items[i];
        size_t wave = wave_of(&experiment->sides[order->side]->plan, order->step, &known);
        waves[i] = map_get_bytes(&of_groups, (size_t[]){order->group, order->group ? 0 : i},
                                 2 * sizeof(size_t));
        *waves[i] = wave > *waves[i] ? wave : *waves[i];
        last = wave > last ? wave : last;
    }
    for (size_t wave = 0; wave <= last; wave++) {
        order_list own = {0};
        for (size_t i = 0; i < orders->count; i++) {
            if (*waves[i] == wave)
                VECTOR_PUSH(&own, orders->items[i]);
        }
        if (own.count)
            run_wave(experiment, &own);
        for (size_t i = 0, at = 0; at < own.count; i++)
            orders->items[i] = *waves[i] == wave ? own.items[at++] : orders->items[i];
        free(own.items);
    }
    map_free(&known);
    map_free(&of_groups);
    return experiment_goes_on(experiment);
}
// NOLINTEND(misc-no-recursion)
