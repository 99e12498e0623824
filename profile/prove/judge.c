#include "profile/prove/judge.h"

#include "profile/replay/lines.h"
#include "profile/replay/making.h"
#include "profile/replay/reach.h"
#include "profile/util/prose.h"
#include <math.h>

/* A narrower margin may cost this share of the build; or, if it is a small one, so many builds up
 * to so much. The proof needs most of any budget. */
#define SPARE_SHARE 0.5
#define SPARE_SMALL_BUILDS 3
#define SPARE_SMALL_NS 15e9
#define SPARE_OF_BUDGET 0.25

static void announce(const struct runner *runner, const char *activity) {
    if (runner->announce)
        runner->announce(activity);
}

static void forget_outputs(struct experiment *experiment, enum side side) {
    VECTOR_FOR_EACH (pair, &experiment->pairs) {
        if (pair->sides[side]) {
            memset(pair->sides[side]->made, 0, sizeof pair->sides[side]->made);
            memset(pair->sides[side]->objects, 0, sizeof pair->sides[side]->objects);
        }
    }
    map_free(&experiment->sides[side]->precompiled);
}

void judge_experiment(struct judgement *self, struct project *project, struct change *change,
                      const struct timing_request *request) {
    struct experiment *experiment = &self->experiment;
    enum side side = !experiment->recorded_side;
    struct build_side *own = experiment->sides[side];
    const struct map *spellings[] = {&experiment->recorded->spellings,
                                     own->built ? &own->built->spellings : NULL};
    bool is_aligned = lines_align(change, side, &own->view, spellings);
    if (is_aligned)
        map_free(&own->precompiled);
    if (request->is_only_if_same)
        self->program = sameness_judge(experiment, &change->paths);
    if (self->program.differences.count && request->is_only_if_same)
        return;
    self->timing = timing_measure(experiment, request);
    /* The user must see an error at its true line, and a `#line` may itself be the cause. */
    if (is_aligned && experiment->failure.errors && experiment->failure.side == side &&
        experiment->failure.step->kind == STEP_COMPILE) {
        order_list orders = {0};
        VECTOR_PUSH(&orders, (struct order){side, (struct step *)experiment->failure.step,
                                            .level = LEVEL_REAL});
        experiment->failure = (struct failure){0};
        change_apply(change, side, experiment->runner, &own->view);
        forget_outputs(experiment, side);
        if (making_run(experiment, &orders))
            self->timing = timing_measure(experiment, request);
        free(orders.items);
    }
    if (experiment->failure.errors)
        return;
    if (!request->is_only_if_same)
        self->program = sameness_judge(experiment, &change->paths);
    self->edits =
        edit_costs_compare(project, (const struct plan *[]){&experiment->sides[SIDE_BASE]->plan,
                                                            &experiment->sides[SIDE_NEW]->plan});
}

static void open_sides(const struct question *question, struct judgement *self,
                       enum copy_kind kind) {
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        view_close(&self->sides[side].view);
        project_copy(question->project, question->runner, &self->sides[side], kind,
                     side == SIDE_NEW && !question->runner->stop ? &self->sides[SIDE_BASE] : NULL);
    }
    self->experiment = (struct experiment){question->runner,
                                           {&self->sides[SIDE_BASE], &self->sides[SIDE_NEW]},
                                           .recorded = question->project->recorded};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW && !question->runner->stop; side++)
        change_apply(question->change, side, question->runner, &self->sides[side].view);
}

static struct timing_request request_for(const struct question *question,
                                         const struct experiment *experiment,
                                         const command_list *commands) {
    double whole_ns = plan_cpu_ns(&experiment->recorded->plan);
    double spare_ns =
        fmax(SPARE_SHARE * whole_ns, fmin(SPARE_SMALL_BUILDS * whole_ns, SPARE_SMALL_NS));
    return (struct timing_request){question->limit_percent,
                                   fmin(spare_ns, SPARE_OF_BUDGET * runner_room(question->runner)),
                                   .commands = commands};
}

static void judge_by_replay(const struct question *question, struct judgement *self) {
    struct experiment *experiment = &self->experiment;
    struct recorded *recorded = question->project->recorded;
    open_sides(question, self, COPY_FOR_REPLAY);
    enum side side = experiment->recorded_side = reach_recorded_side(recorded, question->change);
    reach_check_steps(recorded, &self->sides[side].view);
    reach_make_plan(&self->sides[side].plan, &recorded->plan, &(word_list){0}, &experiment->arena);
    reach_make_plan(&self->sides[!side].plan, &recorded->plan, &question->change->paths,
                    &experiment->arena);
    experiment_pair_steps(experiment);
    struct timing_request request = request_for(question, experiment, NULL);
    if (experiment_goes_on(experiment))
        judge_experiment(self, question->project, question->change, &request);
}

/* Cargo knows exactly what an edit to its sources reaches, so its dependencies need not be built.
 */
static bool may_keep_built(const struct question *question) {
    const struct recorded *recorded = question->project->recorded;
    if (!recorded || !reach_is_whole_build(recorded))
        return false;
    VECTOR_FOR_EACH (step, &recorded->plan.steps) {
        if ((*step)->kind != STEP_CRATE)
            return false;
    }
    VECTOR_FOR_EACH (path, &question->change->paths) {
        if (!MATCHES(*path, "*.rs", "*.md"))
            return false;
    }
    return true;
}

static void judge_by_building(const struct question *question, struct judgement *self) {
    struct experiment *experiment = &self->experiment;
    bool keeps_built = may_keep_built(question);
    command_list commands = question->commands.count
                                ? question->commands
                                : real_build_commands(question->project->recorded);
    announce(question->runner, say(&question->runner->arena, "building both sides%s%s",
                                   self->why_built[0] ? ", since " : "", self->why_built));
    open_sides(question, self, keeps_built ? COPY_AS_BUILT : COPY_CLEAN);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (path, &question->change->paths)
            project_touch(&self->sides[side].view, *path);
    }
    if (!experiment_goes_on(experiment) || !real_build_run(experiment, &commands))
        return;
    if (!keeps_built && !self->sides[SIDE_BASE].built->plan.steps.count &&
        !self->sides[SIDE_NEW].built->plan.steps.count)
        runner_fail(question->runner,
                    "the command runs no compiler in a clean copy of the project");
    experiment->recorded = keeps_built ? question->project->recorded : self->sides[SIDE_BASE].built;
    real_build_make_plans(experiment);
    if (question->checks.count && experiment_goes_on(experiment)) {
        announce(question->runner, "running the check");
        self->check_errors = real_build_run_in(question->runner, &self->sides[SIDE_NEW].view,
                                               &question->checks, NULL);
        if (question->runner->stop)
            return;
    }
    struct timing_request request = request_for(question, experiment, &commands);
    judge_experiment(self, question->project, question->change, &request);
}

void judge_change(const struct question *question, struct judgement *self) {
    *self = (struct judgement){.timing.change.margin_ns = INFINITY};
    if (!question->change->paths.count && !question->checks.count) {
        *self = (struct judgement){.experiment.runner = question->runner};
        return;
    }
    self->why_built = question->commands.count ? ""
                      : question->checks.count
                          ? "the check needs a build"
                          : reach_need_of_build_tool(question->project->recorded, question->change);
    if (!self->why_built) {
        judge_by_replay(question, self);
        const struct failure *failure = &self->experiment.failure;
        if (!failure->errors || !failure->step->is_as_recorded)
            return;
        self->why_built =
            say(&question->runner->arena, "%s fails when it is run by itself", failure->step->name);
        self->timing.change.margin_ns = INFINITY;
    }
    judge_by_building(question, self);
}
