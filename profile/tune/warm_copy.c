#include "profile/tune/warm_copy.h"

#include "profile/processes/crates.h"
#include "profile/tune/confirm.h"
#include "profile/tune/patches.h"
#include <math.h>

/* The files may have been patched before. Returns NULL, or errors. */
static const char *apply(struct tuning *tuning, struct view *view, const candidate_list *fixes) {
    struct view *snapshot = &tuning_first(tuning)->snapshot.view;
    struct patches patches = patches_make(tuning, fixes, fixes->count);
    VECTOR_FOR_EACH (edit, &patches.all_edits) {
        if (!view_copy_in(view, edit->path, view_file(snapshot, edit->path)))
            view_write(view, edit->path, NULL, 0);
    }
    command_list applying = patches_stage(tuning, &patches);
    const char *errors = real_build_run_in(tuning->runner, view, &applying, NULL);
    free(applying.items);
    patches_free(&patches);
    return errors;
}

/* It starts as the base is, and so builds only what the fixes change. A copy has no incremental
 * cache, which the user's crates must therefore fill again. Returns NULL, or errors. */
static const char *build_new_side(struct warm_copy *self, const candidate_list *fixes) {
    struct tuning *tuning = self->tuning;
    struct configuration *first = tuning_first(tuning);
    struct build_side *own = &self->sides[SIDE_NEW];
    view_close(&own->view);
    project_copy(&first->project, tuning->runner, own, COPY_AS_BUILT, &self->sides[SIDE_BASE]);
    if (tuning->runner->stop)
        return NULL;
    VECTOR_FOR_EACH (step, &first->clean->plan.steps) {
        if ((*step)->unit && crates_is_incremental((*step)->unit) && (*step)->invocation.input)
            project_touch(&own->view, plan_path((*step)->folder, (*step)->invocation.input));
    }
    const char *errors = apply(tuning, &own->view, fixes);
    return errors ? errors : real_build_run_in(tuning->runner, &own->view, &self->commands, NULL);
}

/* `built` may be NULL. */
static void build_base(struct warm_copy *self, const candidate_list *fixes,
                       struct recorded *built) {
    struct runner *runner = self->tuning->runner;
    struct view *view = &self->sides[SIDE_BASE].view;
    if (runner->stop)
        return;
    runner->announce("building a copy to edit");
    const char *errors = apply(self->tuning, view, fixes);
    errors = errors ? errors : real_build_run_in(runner, view, &self->commands, built);
    self->fix_count = fixes->count;
    if (errors && !runner->stop)
        runner_fail(runner, say(&runner->arena,
                                "a copy of the project does not build, even without a trade: %s",
                                objection_first_error(&runner->arena, errors)));
}

/* A recording of an edit does not say what a clean build costs, nor so what the budget is. */
struct warm_copy *warm_copy_open(struct tuning *tuning) {
    struct configuration *first = tuning_first(tuning);
    struct runner *runner = tuning->runner;
    struct warm_copy *self = arena_allocate(&tuning->arena, sizeof *self);
    *self = (struct warm_copy){tuning, .commands = real_build_commands(&first->recorded)};
    self->experiment = (struct experiment){
        runner, {&self->sides[SIDE_BASE], &self->sides[SIDE_NEW]}, .recorded = NULL};
    runner->budget_ns = tuning->budget_builds ? INFINITY : tuning->budget_ns;
    struct recorded *built = arena_allocate(&tuning->arena, sizeof *built);
    project_copy(&first->project, runner, &self->sides[SIDE_BASE], COPY_CLEAN, &first->snapshot);
    build_base(self, &(candidate_list){0}, built);
    if (!runner->stop && !built->plan.steps.count)
        runner_fail(runner, "the recorded command runs no compiler in a clean copy of the project");
    if (!runner->stop) {
        first->clean = built;
        first->clean_view = &self->sides[SIDE_BASE].view;
    }
    runner->budget_ns = tuning->budget_ns =
        fmax(tuning->budget_ns, tuning->budget_builds * tuning_whole_ns(tuning));
    return self;
}

void warm_copy_close(struct warm_copy *self) {
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        view_close(&self->sides[side].view);
    free(self->commands.items);
}

/* The first trade's edits also say what those cost without any. */
static void keep_edits(struct tuning *tuning, const typical_edit_list *edits) {
    if (tuning->edits.count)
        return;
    VECTOR_FOR_EACH (edit, edits) {
        double ns = edit->ns[SIDE_BASE];
        VECTOR_PUSH(&tuning->edits, (struct typical_edit){edit->path, edit->commits, {ns, ns}});
    }
    tuning->gain.has_history = edits->items[0].commits > 0;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        tuning->gain.edit_ns[side] = typical_edits_mean(edits, SIDE_BASE);
}

/* The machine's speed drifts, so all trades are stated at that of the first figure. */
static void judge(struct tuning *tuning, struct candidate *trade, const typical_edit_list *edits) {
    keep_edits(tuning, edits);
    double scale = tuning->gain.edit_ns[SIDE_NEW] / typical_edits_mean(edits, SIDE_BASE);
    struct price *prices = trade->prices;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        prices[side].edit_ns = scale * typical_edits_mean(edits, side);
    confirm_saving(tuning, trade, prices[SIDE_BASE].edit_ns - prices[SIDE_NEW].edit_ns,
                   scale * typical_edits_margin(edits));
}

void warm_copy_try(struct warm_copy *self, struct candidate *trade) {
    struct tuning *tuning = self->tuning;
    struct configuration *first = tuning_first(tuning);
    candidate_list proved = tuning_with_status(tuning, FIX_VERIFIED);
    candidate_list tried = tuning_with_trade(tuning, trade);
    typical_edit_list edits = typical_edits_choose(&first->project, &first->clean->plan,
                                                   &first->snapshot.view, TYPICAL_EDIT_COUNT);
    if (edits.count && proved.count != self->fix_count)
        build_base(self, &proved, NULL);
    const char *errors = edits.count && !tuning->runner->stop ? build_new_side(self, &tried) : NULL;
    if (errors && !tuning->runner->stop)
        candidate_reject(
            tuning, trade,
            objection_to_errors(&tuning->arena, "the real build fails with it", errors));
    else if (typical_edits_time(&edits, &self->experiment, &self->commands, NULL))
        judge(tuning, trade, &edits);
    else
        trade->reason = tuning->runner->stop ? NULL : "no function was found to edit";
    free(proved.items);
    free(tried.items);
    free(edits.items);
}
