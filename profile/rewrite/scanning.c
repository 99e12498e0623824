#include "profile/rewrite/scanning.h"

#include "include/tool_names.h"
#include "profile/rewrite/fact_reader.h"
#include "profile/rewrite/ownership.h"
#include "profile/rewrite/scan_command.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include <stdio.h>

/* The budget is looked at between batches of so many units for each job. */
#define BATCH_PER_JOB 4

struct scanning {
    struct codebase *codebase;
    struct fact_reader reader;
    task_list tasks;
    VECTOR(struct code_unit *) units;
    size_t failed;
    const char *first_failure;
};

static bool may_be_edited(const struct codebase *self, const struct step *step) {
    VECTOR_FOR_EACH (path, &step->reads) {
        if (ownership_is_own(self, *path))
            return true;
    }
    return step->reads_unknown;
}

static void add_units(struct codebase *self) {
    for (size_t i = 0; i < self->request->recording_count; i++) {
        VECTOR_FOR_EACH (item, &self->request->recordings[i]->plan.steps) {
            const struct step *step = *item;
            if (step->kind != STEP_COMPILE || step_precompiles(step) || step->refusal ||
                !MATCHES(step->source, C_FAMILY_NAMES) ||
                MATCHES(step->source, "*.m", "*.mm", "*.cu") || !may_be_edited(self, step))
                continue;
            struct code_unit *unit = arena_allocate(&self->arena, sizeof *unit);
            *unit = (struct code_unit){step, i, .source = codebase_file(self, step->source, false)};
            if (unit->source->text)
                VECTOR_PUSH(&self->units, unit)->source->is_source = true;
        }
    }
}

static void run_batch(struct scanning *self) {
    struct runner *runner = self->codebase->request->runner;
    runner_run(runner, self->tasks.items, self->tasks.count);
    for (size_t i = 0; i < self->tasks.count; i++) {
        const struct task *task = &self->tasks.items[i];
        struct code_unit *unit = self->units.items[i];
        AUTO_FREE char *facts = task->has_succeeded ? files_read(task->log, NULL) : NULL;
        if (facts && fact_reader_take(&self->reader, unit, facts))
            remove(task->log);
        else if (task->has_ended && !runner->stop && !self->failed++)
            self->first_failure =
                say(&runner->arena, "%s: %s", unit->step->name, runner_error(runner, task));
    }
    self->tasks.count = self->units.count = 0;
}

static const char *tell_omissions(const struct scanning *self) {
    const struct codebase *codebase = self->codebase;
    struct arena *arena = &codebase->request->runner->arena;
    size_t left = 0;
    VECTOR_FOR_EACH (unit, &codebase->units)
        left += !(*unit)->is_scanned;
    if (self->failed)
        return say(arena,
                   "libclang could not read %zu of %zu units (%s), so all that they may need was "
                   "left alone.",
                   left, codebase->units.count, self->first_failure);
    return left ? say(arena,
                      "The budget was too short to read %zu of %zu units, so all that they may "
                      "need was left alone.",
                      left, codebase->units.count)
                : NULL;
}

const char *scanning_run(struct codebase *self, const char *scanner, double budget_ns) {
    struct runner *runner = self->request->runner;
    struct scanning scanning = {self, fact_reader_begin(self), .failed = 0};
    struct map compilers = {0};
    double limit_ns = runner->used_ns + budget_ns;
    add_units(self);
    VECTOR_FOR_EACH (item, &self->units) {
        struct code_unit *unit = *item;
        struct task task = {self->request->view, unit->step->folder, scanner,
                            .words = scan_command_make(self, &compilers, scanner, unit)};
        if (runner->stop || runner->used_ns >= limit_ns) {
            free(task.words.items);
            continue;
        }
        VECTOR_PUSH(&scanning.tasks, task);
        VECTOR_PUSH(&scanning.units, unit);
        if (scanning.tasks.count >= (size_t)BATCH_PER_JOB * runner->jobs)
            run_batch(&scanning);
    }
    run_batch(&scanning);
    fact_reader_end(&scanning.reader);
    free(scanning.tasks.items);
    free(scanning.units.items);
    return tell_omissions(&scanning);
}
