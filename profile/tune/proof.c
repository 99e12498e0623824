#include "profile/tune/proof.h"

#include "profile/prove/judge.h"
#include "profile/tune/patches.h"
#include "profile/tune/rebuilding.h"
#include "profile/util/files.h"
#include <math.h>

/* A narrower margin may cost this share of the build; or two small builds, up to so much. It gets
 * only a part of what is left of the budget. */
#define SPARE_SHARE 0.5
#define SPARE_NS 10e9
#define SPARE_OF_ROOM 0.2

struct prover {
    struct tuning *tuning;
    struct configuration *configuration;
    const candidate_list *candidates;
    struct rebuilding rebuilding;
    struct judgement judgement;
    struct proof proof;
};

static bool goes_on(const struct prover *self) {
    return !self->tuning->runner->stop && !self->proof.objection.reason;
}

static void object(struct prover *self, const char *what, const char *errors) {
    if (goes_on(self) && errors)
        self->proof.objection = objection_to_errors(&self->tuning->arena, what, errors);
}

/* A build may stamp its program with whether git sees a change, so the plain side must have one
 * too. Another mode is one, and leaves the file's text alone. */
static void make_dirty(struct prover *self, const struct patches *patches) {
    VECTOR_FOR_EACH (edit, &patches->all_edits) {
        const char *file = view_file(&self->judgement.sides[SIDE_BASE].view, edit->path);
        struct stat status;
        if (map_find(&self->configuration->project.tracked, edit->path) && file != edit->path &&
            lstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
            chmod(file, status.st_mode ^ S_IXUSR) == 0)
            return;
    }
}

static void build_both(struct prover *self, const struct patches *patches) {
    struct runner *runner = self->tuning->runner;
    struct build_side *sides = self->judgement.sides;
    struct experiment *experiment = &self->judgement.experiment;
    *experiment =
        (struct experiment){runner, {&sides[SIDE_BASE], &sides[SIDE_NEW]}, .recorded = NULL};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW && goes_on(self); side++)
        project_copy(&self->configuration->project, runner, &sides[side], COPY_CLEAN,
                     &self->configuration->snapshot);
    if (goes_on(self))
        object(self, "its patch does not apply",
               real_build_run_in(runner, &sides[SIDE_NEW].view, &self->rebuilding.applying, NULL));
    struct build_files *files = &self->configuration->files;
    if (goes_on(self))
        make_dirty(self, patches);
    for (enum side side = SIDE_BASE;
         side <= SIDE_NEW && patches->changes.count && files->system->reconfigure; side++) {
        if (goes_on(self))
            object(self, "the build cannot be configured",
                   files->system->reconfigure(files, &sides[side].view));
    }
    if (goes_on(self) && real_build_run(experiment, &self->rebuilding.building)) {
        experiment->recorded = sides[SIDE_BASE].built;
        real_build_make_plans(experiment);
    }
    const char *errors = experiment->failure.errors;
    if (errors && experiment->failure.side == SIDE_BASE)
        runner_fail(runner, say(&runner->arena,
                                "a copy of the project does not build, even without a fix: %s",
                                experiment->failure.error));
    object(self, "the real build fails with it", errors);
    if (goes_on(self) && !sides[SIDE_BASE].plan.steps.count)
        runner_fail(runner, "the recorded command runs no compiler in a clean copy of the project");
}

static bool is_taken_up(struct prover *self, const struct candidate *candidate) {
    VECTOR_FOR_EACH (pair, &self->judgement.experiment.pairs) {
        const struct step *old = pair->sides[SIDE_BASE];
        const struct step *new = pair->sides[SIDE_NEW];
        VECTOR_FOR_EACH (step, &candidate->steps) {
            if (old && strcmp(old->key, (*step)->key) == 0 &&
                (!new || (candidate->kind == FIX_PCH ? new->precompiled != NULL
                                                     : candidate->kind != FIX_UNITY &&
                                                           !steps_have_same_command(old, new))))
                return true;
        }
    }
    return false;
}

static void check_taken_up(struct prover *self) {
    VECTOR_FOR_EACH (candidate, self->candidates) {
        if (!goes_on(self) || !(*candidate)->change ||
            self->configuration != tuning_first(self->tuning) || is_taken_up(self, *candidate))
            continue;
        self->proof.objection.reason = "the real build runs the same commands with it as without";
        self->proof.culprit = *candidate;
    }
}

static void run_check(struct prover *self) {
    struct runner *runner = self->tuning->runner;
    struct build_side *sides = self->judgement.sides;
    if (!goes_on(self) || !self->tuning->checks.count ||
        self->configuration != tuning_first(self->tuning))
        return;
    runner->announce("running the check");
    const char *errors =
        real_build_run_in(runner, &sides[SIDE_NEW].view, &self->tuning->checks, NULL);
    const char *plain =
        errors ? real_build_run_in(runner, &sides[SIDE_BASE].view, &self->tuning->checks, NULL)
               : NULL;
    if (plain && !runner->stop)
        runner_fail(runner, say(&runner->arena, "the check fails even without a fix: %s",
                                objection_first_error(&runner->arena, plain)));
    object(self, "the check fails with it", errors);
}

/* Where they are not the goal, one edit must do. */
static void time_edits(struct prover *self, double ns[2]) {
    struct tuning *tuning = self->tuning;
    struct build_side *base = &self->judgement.sides[SIDE_BASE];
    typical_edit_list edits =
        typical_edits_choose(&self->configuration->project, &base->plan, &base->view,
                             tuning->is_for_edits ? TYPICAL_EDIT_COUNT : 1);
    if (typical_edits_time(&edits, &self->judgement.experiment, &self->rebuilding.building,
                           tuning->is_for_edits ? &self->proof.edit_savings : NULL)) {
        size_t size = edits.count * sizeof *edits.items;
        self->proof.edits = (typical_edit_list){
            memcpy(arena_allocate(&tuning->arena, size), edits.items, size), edits.count, 0};
        self->proof.gain.has_history = edits.items[0].commits > 0;
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            ns[side] = typical_edits_mean(&edits, side);
            VECTOR_FOR_EACH (edit, &self->proof.edits)
                edit->ns[side] *= self->proof.scale;
        }
    }
    free(edits.items);
}

static void take_figures(struct prover *self) {
    struct judgement *judgement = &self->judgement;
    const struct plan *plans[] = {&judgement->sides[SIDE_BASE].plan,
                                  &judgement->sides[SIDE_NEW].plan};
    double whole_ns =
        fmax((double)judgement->experiment.recorded->build.cpu_ns, judgement->timing.base_ns);
    self->proof.gain = (struct gain){-judgement->timing.change.delta_ns / whole_ns,
                                     judgement->timing.change.margin_ns / whole_ns,
                                     .has_history = judgement->edits.has_history,
                                     .program = judgement->program.sameness};
    self->proof.scale = (double)self->configuration->clean->build.cpu_ns / whole_ns;
    tuning_price(self->configuration, plans, self->proof.prices);
    double work = 0;
    VECTOR_FOR_EACH (pair, &judgement->experiment.pairs) {
        const struct step *old = pair->sides[SIDE_BASE];
        const struct step *new = pair->sides[SIDE_NEW];
        work += (new ? (double)new->work : 0) - (old ? (double)old->work : 0);
        if (old)
            *(double *)map_get(&self->proof.savings, old->key) =
                (old->cpu_ns - (new ? new->cpu_ns : 0)) * self->proof.scale;
    }
    self->proof.has_less_work = work < 0;
    double edit_ns[] = {self->proof.prices[SIDE_BASE].edit_ns,
                        self->proof.prices[SIDE_NEW].edit_ns};
    if (self->configuration == tuning_first(self->tuning))
        time_edits(self, edit_ns);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        self->proof.gain.edit_ns[side] = self->proof.prices[side].edit_ns =
            edit_ns[side] * self->proof.scale;
        self->proof.prices[side].wall_ns *= self->proof.scale;
    }
}

static void compare(struct prover *self, const struct patches *patches, enum proof_depth depth) {
    struct tuning *tuning = self->tuning;
    struct judgement *judgement = &self->judgement;
    struct change change = change_begin(tuning->runner, self->configuration->files.top);
    change.paths = edits_paths(&patches->source_edits);
    patches_fill_change(tuning, &patches->source_edits, &change);
    double spare_ns = fmin(
        fmax(SPARE_SHARE * tuning_build_ns(tuning), fmin(2 * tuning_build_ns(tuning), SPARE_NS)),
        SPARE_OF_ROOM * (runner_room(tuning->runner) - tuning->extra_proof_ns));
    judge_experiment(
        judgement, &self->configuration->project, &change,
        &(struct timing_request){-1, self->configuration == tuning_first(tuning) ? spare_ns : 0,
                                 .commands = &self->rebuilding.building,
                                 .is_only_if_same = depth == PROOF_WHOLE});
    object(self, "a step fails when it is run by itself", judgement->experiment.failure.errors);
    const struct difference *first = judgement->program.differences.items;
    if (goes_on(self) && first && depth == PROOF_WHOLE) {
        self->proof.objection = objection_to_difference(
            &judgement->experiment, &(substitution_list){0}, first, change.top, true);
        self->proof.objection.step = first->step;
        self->proof.symbol = arena_copy(&tuning->arena, first->symbol);
    }
    free(judgement->program.differences.items);
    free(judgement->edits.files.items);
    free(change.paths.items);
    arena_free(&change.arena);
}

struct proof proof_make(struct tuning *tuning, struct configuration *configuration,
                        const candidate_list *candidates, enum proof_depth depth) {
    struct prover *self = arena_allocate(&tuning->arena, sizeof *self);
    *self = (struct prover){tuning, configuration, candidates, .proof.savings = MAP_OF(double),
                            .proof.edit_savings = MAP_OF(double)};
    struct patches patches = patches_make(tuning, candidates, candidates->count);
    self->rebuilding = (struct rebuilding){
        &configuration->project, &self->judgement.experiment, patches_stage(tuning, &patches),
        .building = real_build_commands(&configuration->recorded)};
    build_both(self, &patches);
    check_taken_up(self);
    if (goes_on(self) && depth == PROOF_WHOLE)
        rebuilding_keep_built(&self->rebuilding);
    if (depth == PROOF_WHOLE || patches.source_edits.count)
        run_check(self);
    if (goes_on(self))
        compare(self, &patches, depth);
    if (goes_on(self) && depth == PROOF_WHOLE)
        self->proof.objection = rebuilding_check(&self->rebuilding);
    if (goes_on(self))
        take_figures(self);
    view_close(&self->rebuilding.built.view);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        view_close(&self->judgement.sides[side].view);
    free(self->rebuilding.applying.items);
    free(self->rebuilding.building.items);
    patches_free(&patches);
    return self->proof;
}

void proof_free(struct proof *proof) {
    map_free(&proof->savings);
    map_free(&proof->edit_savings);
}
