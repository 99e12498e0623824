#include "profile/tune/search.h"

#include "profile/replay/reach.h"
#include "profile/tune/confirm.h"
#include "profile/tune/searches.h"
#include "profile/tune/trial.h"
#include "profile/util/files.h"

/* CMake is run again in the tuned copy, and in the one that is built already. */
#define CONFIGURINGS_IN_PROOF 2

static struct target *add_target(struct tuning *tuning, struct build_files *files,
                                 const char *name) {
    struct target *target = arena_allocate(&tuning->arena, sizeof *target);
    target->name = name;
    return VECTOR_PUSH(&files->targets, target);
}

/* Where the build tool says nothing of targets, each link or archive is one, and so are all other
 * objects. */
static void guess_targets(struct tuning *tuning, struct build_files *files) {
    const struct plan *plan = &files->recorded->plan;
    struct map taken = MAP_OF(bool);
    files->targets.count = 0;
    VECTOR_FOR_EACH (step, &plan->steps) {
        struct target *target =
            (*step)->inputs.count ? add_target(tuning, files, path_last((*step)->output)) : NULL;
        if (!target)
            continue;
        target->link = (*step)->kind == STEP_LINK ? *step : NULL;
        VECTOR_FOR_EACH (input, &(*step)->inputs) {
            struct step *maker = plan_maker(plan, *input);
            if (maker && maker->kind == STEP_COMPILE && !map_find(&taken, *input) &&
                map_get(&taken, *input))
                VECTOR_PUSH(&target->compiles, maker);
        }
    }
    struct target *rest = add_target(tuning, files, "the objects");
    VECTOR_FOR_EACH (step, &plan->steps) {
        if ((*step)->kind == STEP_COMPILE && !map_find(&taken, (*step)->output))
            VECTOR_PUSH(&rest->compiles, *step);
    }
    map_free(&taken);
}

static const char *list_targets(struct tuning *tuning, struct configuration *first) {
    struct build_files *files = &first->files;
    if (!files->system->list_targets)
        return "`tune` changes the files of CMake, Meson, Make and cargo only; you would have to "
               "set it up yourself";
    /* No trial can then begin, so none needs the real targets. */
    if (!tuning_affords(tuning, 0))
        return NULL;
    double used_ns = tuning->runner->used_ns;
    const char *problem = files->system->list_targets(files);
    tuning->extra_proof_ns += CONFIGURINGS_IN_PROOF * (tuning->runner->used_ns - used_ns);
    VECTOR_FOR_EACH (item, &files->targets) {
        struct target *target = *item;
        bool is_tracked = target->compiles.count &&
                          map_find(&first->project.tracked, target->compiles.items[0]->source);
        if (!path_is_below(files->top, target->file) ||
            (is_tracked && !map_find(&first->project.tracked, target->file)))
            target->refusal = say(&tuning->arena, "%s is no file of the project's own",
                                  quote(&tuning->arena, path_below(files->top, target->file)));
    }
    return problem;
}

static void warn_of_stale_files(struct configuration *self) {
    VECTOR_FOR_EACH (item, &self->recorded.plan.steps) {
        const struct step *step = *item;
        if (step->kind != STEP_COMPILE)
            continue;
        if (step->program && !files_exist(step->program, ""))
            build_warn(&self->recorded.build, step->name, "its compiler %s is gone", step->program);
        else if (step->refusal)
            build_warn(&self->recorded.build, step->name, "left out: %s", step->refusal);
        else if (!step->is_as_recorded && step->unit->insides.count)
            build_warn(
                &self->recorded.build, step->name,
                "it reads a file that has changed since the recording, so fixes may be missed");
    }
}

static void open_configuration(struct tuning *tuning, struct configuration *self) {

    self->files.snapshot = &self->snapshot.view;
    self->files.workshop = &self->workshop.view;
    project_init(&self->project, self->files.top, &self->recorded);
    project_copy(&self->project, tuning->runner, &self->snapshot, COPY_CLEAN, NULL);
    if (self == tuning_first(tuning) && !tuning->runner->stop)
        project_copy(&self->project, tuning->runner, &self->workshop, COPY_CLEAN, &self->snapshot);
    if (self->files.system == &cargo_system)
        return;
    trial_open_sides(tuning, self);
    if (!tuning->runner->stop)
        warn_of_stale_files(self);
}

/* Those that cost nothing later come first. A search may not spend what confirming will take. */
static void choose_by_replay(struct tuning *tuning) {
    static void (*const searches[FIX_KIND_COUNT])(struct tuning *) = {
        [FIX_INCLUDE] = search_sources, [FIX_FORWARD] = search_sources,
        [FIX_OUTLINE] = search_sources, [FIX_EXTERN] = search_sources,
        [FIX_LINKER] = search_linkers,  [FIX_PCH] = search_precompiling,
        [FIX_UNITY] = search_batches};
    struct runner *runner = tuning->runner;
    struct configuration *first = tuning_first(tuning);
    if (tuning->is_wanted[FIX_LINKER] || tuning->is_wanted[FIX_PCH] || tuning->is_wanted[FIX_UNITY])
        tuning->targets_problem = list_targets(tuning, first);
    view_close(&first->workshop.view);
    if (!first->files.targets.count || tuning->targets_problem)
        guess_targets(tuning, &first->files);
    void (*latest)(struct tuning *) = NULL;
    for (enum fix_kind kind = 0; kind < FIX_KIND_COUNT && !runner->has_failed; kind++) {
        if (!tuning->is_wanted[kind] || !searches[kind] || searches[kind] == latest)
            continue;
        candidate_list chosen = tuning_with_status(tuning, FIX_CHOSEN);
        runner->budget_ns = tuning->budget_ns - (chosen.count ? tuning_reserve_ns(tuning) : 0);
        free(chosen.items);
        (latest = searches[kind])(tuning);
        runner->budget_ns = tuning->budget_ns;
        if (runner->stop && !runner->has_failed && !runner_interruption()) {
            tuning->is_short_of_budget = true;
            runner->stop = NULL;
        }
    }
}

static void search_cargo(struct tuning *tuning) {
    struct runner *runner = tuning->runner;
    struct warm_copy *copy = tuning->is_for_edits ? warm_copy_open(tuning) : NULL;
    if (tuning->is_wanted[FIX_DEPENDENCY] && !runner->stop)
        search_dependencies(tuning);
    if (!runner->stop)
        search_settings(tuning);
    if (tuning->is_wanted[FIX_FEATURE] && !runner->stop)
        search_features(tuning);
    confirm_chosen(tuning);
    tuning->is_confirmed = true;
    if (tuning->is_wanted[FIX_TRADE] && !runner->stop)
        search_setting_trades(tuning, copy);
    if (copy)
        warm_copy_close(copy);
}

static const char *why_nothing_can_be_tried(const struct tuning *tuning,
                                            const struct configuration *self) {
    const struct recorded *recorded = &self->recorded;
    if (recorded->build.unsuccessful)
        return "the recorded build did not finish";
    if (!recorded->plan.steps.count)
        return "the recorded build ran no compiler";
    /* Edits to crates are timed in a copy, and so need only the command. */
    return reach_is_whole_build(recorded) || tuning_times_edits(tuning)
               ? NULL
               : "the recording is not of a whole, clean build; record "
                 "one in which no cache answers";
}

void search_run(struct tuning *tuning) {
    struct runner *runner = tuning->runner;
    VECTOR_FOR_EACH (each, &tuning->configurations) {
        runner->stop = runner->stop ? runner->stop : why_nothing_can_be_tried(tuning, *each);
        if (!runner->stop)
            open_configuration(tuning, *each);
    }
    if (runner->stop)
        return;
    if (tuning_first(tuning)->files.system == &cargo_system) {
        search_cargo(tuning);
        return;
    }
    choose_by_replay(tuning);
    confirm_chosen(tuning);
    tuning->is_confirmed = true;
    if (tuning->is_wanted[FIX_TRADE] && !runner->stop)
        search_trades(tuning);
}
