#include "profile/tune/warm_copy.h"

#include "profile/tune/confirm.h"
#include "profile/tune/patches.h"
#include <math.h>

/* It takes the edited files from the base, if that is the other side. Returns NULL, or errors. */
static const char *build_side(struct warm_copy *self, enum side side, const candidate_list *fixes,
                              const typical_edit_list *edits) {
    struct tuning *tuning = self->tuning;
    struct configuration *first = tuning_first(tuning);
    struct build_side *own = &self->sides[side];
    view_close(&own->view);
    project_copy(&first->project, tuning->runner, own, COPY_CLEAN, &first->snapshot);
    if (tuning->runner->stop)
        return NULL;
    struct patches patches = patches_make(tuning, fixes, fixes->count);
    command_list applying = patches_stage(tuning, &patches);
    const char *errors = real_build_run_in(tuning->runner, &own->view, &applying, NULL);
    free(applying.items);
    patches_free(&patches);
    VECTOR_FOR_EACH (edit, edits)
        view_copy_in(&own->view, edit->path, view_file(&self->sides[SIDE_BASE].view, edit->path));
    bool is_first = first->clean == &first->recorded;
    own->built = is_first ? arena_allocate(&tuning->arena, sizeof *own->built) : NULL;
    return errors ? errors
                  : real_build_run_in(tuning->runner, &own->view, &self->commands, own->built);
}

static void build_base(struct warm_copy *self, const candidate_list *fixes) {
    struct runner *runner = self->tuning->runner;
    runner->announce("building a copy to edit");
    const char *errors = build_side(self, SIDE_BASE, fixes, &(typical_edit_list){0});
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
    build_base(self, &(candidate_list){0});
    struct recorded *built = self->sides[SIDE_BASE].built;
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
        build_base(self, &proved);
    const char *errors =
        edits.count && !tuning->runner->stop ? build_side(self, SIDE_NEW, &tried, &edits) : NULL;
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
