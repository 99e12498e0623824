#include "profile/replay/real_build.h"

#include "profile/processes/crates.h"
#include "profile/replay/making.h"
#include "profile/replay/project.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include "profile/util/spawn.h"

#define VARIABLE_LINE "# env-dep:"

struct user_command real_build_shell_command(struct arena *arena, const char *folder,
                                             const char *script) {
    const char *words[] = {"sh", "-c", script};
    return (struct user_command){
        folder,
        {memcpy(arena_allocate(arena, sizeof words), words, sizeof words), COUNT_OF(words)}};
}

command_list real_build_commands(const struct recorded *recorded) {
    command_list commands = {0};
    process_list processes = build_processes_by_start(&recorded->build);
    VECTOR_FOR_EACH (process, &processes) {
        if (!(*process)->parent && (*process)->command.count && !(*process)->remote.source)
            VECTOR_PUSH(&commands,
                        (struct user_command){plan_path((*process)->first_directory, "."),
                                              (*process)->command});
    }
    free(processes.items);
    return commands;
}

static void add_tasks(task_list *tasks, struct view *view, const command_list *commands,
                      const char *recording) {
    VECTOR_FOR_EACH (command, commands) {
        struct task task = {view,
                            command->folder,
                            .recording = recording,
                            .group = 1,
                            .shared_cores = spawn_core_count(),
                            .is_vital = recording != NULL};
        words_add_count(&task.words, command->words.items, command->words.count);
        VECTOR_PUSH(tasks, task);
    }
}

const char *real_build_run_in(struct runner *runner, struct view *view,
                              const command_list *commands, struct recorded *built) {
    const char *folder = built ? runner_path(runner, "") : NULL;
    task_list tasks = {0};
    add_tasks(&tasks, view, commands, folder);
    runner_run(runner, tasks.items, tasks.count);
    const char *errors = NULL;
    VECTOR_FOR_EACH (task, &tasks)
        errors = task->has_ended && !task->has_succeeded ? runner_errors(runner, task) : errors;
    free(tasks.items);
    if (built)
        free(plan_load(built, folder, view, NULL));
    return errors;
}

bool real_build_run(struct experiment *experiment, const command_list *commands) {
    struct runner *runner = experiment->runner;
    const char *folders[] = {runner_path(runner, ""), runner_path(runner, "")};
    task_list tasks = {0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        add_tasks(&tasks, &experiment->sides[side]->view, commands, folders[side]);
    runner_run(runner, tasks.items, tasks.count);
    VECTOR_FOR_EACH (task, &tasks) {
        if (task->has_ended && !task->has_succeeded)
            experiment_fail(experiment, task->view == &experiment->sides[SIDE_NEW]->view, NULL,
                            task);
    }
    free(tasks.items);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW && experiment_goes_on(experiment); side++) {
        struct build_side *own = experiment->sides[side];
        own->built = arena_allocate(&experiment->arena, sizeof *own->built);
        AUTO_FREE char *problem = plan_load(own->built, folders[side], &own->view, NULL);
        const char *loss = own->built->build.first_loss;
        if (loss || (problem && own->built->build.units.count))
            runner_fail(runner, say(&runner->arena, "the build of a copy cannot be recorded: %s",
                                    loss ? loss : problem));
    }
    return experiment_goes_on(experiment);
}

bool real_build_repeat_crates(struct experiment *experiment, const command_list *commands) {
    VECTOR_FOR_EACH (pair, &experiment->pairs) {
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            const struct step *step = pair->sides[side];
            struct view *view = &experiment->sides[side]->view;
            if (!step || step->kind != STEP_CRATE || !step->invocation.input)
                continue;
            const char *cache = invocation_setting(&step->invocation, "incremental");
            project_touch(view, plan_path(step->folder, step->invocation.input));
            if (cache && view_has(view, plan_path(step->folder, cache)))
                files_remove_tree(view_file(view, plan_path(step->folder, cache)));
        }
    }
    return real_build_run(experiment, commands);
}

/* rustc lists them last in the crate's dependency file. */
static const char *variables_read(struct view *view, const struct step *step) {
    const char *name = invocation_last(&step->invocation, ARGUMENT_CRATE_NAME).value;
    const char *folder = invocation_last(&step->invocation, ARGUMENT_OUTPUT_FOLDER).value;
    const char *hash = invocation_setting(&step->invocation, "extra-filename");
    AUTO_FREE char *list =
        concat(folder[0] ? folder : ".", "/", name, hash ? hash : "", ".d", NULL);
    AUTO_FREE char *text = files_read(view_file(view, plan_path(step->folder, list)), NULL);
    const char *variables = "";
    FOR_EACH_LINE (line, text) {
        /* The folder's name has a hash, and what the crate reads there is compared as files. */
        if (strncmp(line, VARIABLE_LINE, strlen(VARIABLE_LINE)) == 0 &&
            strncmp(line, VARIABLE_LINE "OUT_DIR=", strlen(VARIABLE_LINE "OUT_DIR=")) != 0)
            variables = say(&view->arena, "%s%.*s\n", variables, (int)strcspn(line, "\n"), line);
    }
    return view_unspell(view, variables);
}

bool real_build_has_same_variables(struct experiment *experiment, const struct step *base,
                                   const struct step *new) {
    return strcmp(variables_read(&experiment->sides[SIDE_BASE]->view, base),
                  variables_read(&experiment->sides[SIDE_NEW]->view, new)) == 0;
}

struct pairer {
    struct experiment *experiment;
    struct view *views[2];
    struct map files;          /* Whether each is the same on both sides: 1 or -1. */
    struct map changed_crates; /* Its keys are their names, and the folders of their packages. */
};

static bool is_same_file(struct pairer *self, const char *path) {
    int *verdict = map_get(&self->files, path);
    if (!*verdict)
        *verdict = path[0] != '/' || view_files_match(self->views, path) ? 1 : -1;
    return *verdict > 0;
}

static bool is_from_shared_step(const struct pairer *self, const char *path) {
    return plan_maker(&self->experiment->sides[SIDE_BASE]->plan, path) ==
           plan_maker(&self->experiment->sides[SIDE_NEW]->plan, path);
}

static bool reads_the_same(struct pairer *self, const struct step *base, const struct step *new) {
    bool is_same = base->reads.count == new->reads.count;
    VECTOR_FOR_EACH (path, &new->reads)
        is_same = is_same && (path_is_precompiled(*path) || is_same_file(self, *path));
    return is_same;
}

/* A build script, and a link, go with their crate. */
static bool is_same_for_cargo(struct pairer *self, const struct step *base,
                              const struct step *new) {
    const struct build_unit *crate = step_crate(new);
    if (map_find(&self->changed_crates, crate->package))
        return false;
    if (!build_unit_is_crate(new->unit))
        return reads_the_same(self, base, new);
    AUTO_FREE char *needs = crates_needed(&new->invocation);
    FOR_EACH_LINE (name, needs) {
        if (map_find_bytes(&self->changed_crates, name, strcspn(name, "\n")))
            return false;
    }
    return steps_have_same_command(base, new) && reads_the_same(self, base, new) &&
           real_build_has_same_variables(self->experiment, base, new);
}

static bool is_same_step(struct pairer *self, const struct step *base, const struct step *new) {
    if (new->kind == STEP_CRATE)
        return is_same_for_cargo(self, base, new);
    bool is_same = steps_have_same_command(base, new) && reads_the_same(self, base, new) &&
                   is_from_shared_step(self, new->precompiled) &&
                   words_are_same(base->inputs.items, base->inputs.count, new->inputs.items,
                                  new->inputs.count);
    VECTOR_FOR_EACH (path, &new->inputs)
        is_same = is_same && is_from_shared_step(self, *path) &&
                  (plan_maker(&self->experiment->sides[SIDE_NEW]->plan, *path) ||
                   !view_has(self->views[SIDE_NEW], *path) || is_same_file(self, *path));
    /* A compile may read what no hook sees, such as a file for `.incbin`. */
    return is_same &&
           (new->kind != STEP_COMPILE || step_precompiles(new) || is_same_file(self, new->output));
}

void real_build_make_plans(struct experiment *experiment) {
    struct build_side *const *sides = experiment->sides;
    struct pairer self = {
        experiment, {&sides[SIDE_BASE]->view, &sides[SIDE_NEW]->view}, MAP_OF(int), MAP_OF(bool)};
    struct map by_key = MAP_OF(struct step *);
    VECTOR_FOR_EACH (step, &sides[SIDE_BASE]->built->plan.steps) {
        plan_add(&sides[SIDE_BASE]->plan, *step);
        making_keep_output(experiment, SIDE_BASE, *step);
        *(struct step **)map_get(&by_key, (*step)->key) = *step;
    }
    VECTOR_FOR_EACH (item, &sides[SIDE_NEW]->built->plan.steps) {
        struct step *step = *item;
        struct step **base = map_find(&by_key, step->key);
        bool is_same = base && is_same_step(&self, *base, step);
        plan_add(&sides[SIDE_NEW]->plan, is_same ? *base : step);
        if (!is_same || step_precompiles(step))
            making_keep_output(experiment, SIDE_NEW, is_same ? *base : step);
        if (!is_same && step->unit && step->unit->crate_kind[0]) {
            map_get(&self.changed_crates, step->unit->name);
            map_get(&self.changed_crates, step->unit->package);
        }
    }
    map_free(&by_key);
    map_free(&self.files);
    map_free(&self.changed_crates);
    experiment_pair_steps(experiment);
}
