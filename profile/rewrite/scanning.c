#include "profile/rewrite/scanning.h"

#include "include/tool_names.h"
#include "profile/rewrite/fact_reader.h"
#include "profile/rewrite/ownership.h"
#include "profile/rewrite/prelude.h"
#include "profile/rewrite/scan_command.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include <stdio.h>

/* The budget is looked at between batches of so many units for each job. */
#define BATCH_PER_JOB 4

struct scan_job {
    struct code_unit *unit;
    word_list command;
    struct prelude *prelude; /* NULL if it is to do without. */
};

struct scanning {
    struct codebase *codebase;
    struct fact_reader reader;
    VECTOR(struct scan_job) jobs;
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

static struct task make_task(struct scanning *self, struct scan_job *job) {
    const word_list *command = &job->command;
    const char *prelude =
        job->prelude ? prelude_make(job->prelude, &self->reader, job->unit) : NULL;
    struct task task = {codebase_view(self->codebase, job->unit), job->unit->step->folder,
                        command->items[0], .variables = self->codebase->scanner.variables};
    words_add_count(&task.words, command->items, command->count - 1);
    if (prelude)
        words_add(&task.words, LIST("-include-pch", prelude));
    VECTOR_PUSH(&task.words, command->items[command->count - 1]);
    job->prelude = prelude ? job->prelude : NULL;
    return task;
}

/* A unit whose names clash with the prelude's gets another turn. */
static void run_batch(struct scanning *self, size_t first, size_t end) {
    struct runner *runner = self->codebase->request->runner;
    task_list tasks = {0};
    for (size_t i = first; i < end; i++)
        VECTOR_PUSH(&tasks, make_task(self, &self->jobs.items[i]));
    runner_run(runner, tasks.items, tasks.count);
    for (size_t i = 0; i < tasks.count && !runner->stop; i++) {
        const struct task *task = &tasks.items[i];
        struct scan_job job = self->jobs.items[first + i];
        AUTO_FREE char *facts = task->has_succeeded ? files_read(task->log, NULL) : NULL;
        if (facts && fact_reader_take(&self->reader, job.unit, facts))
            remove(task->log);
        else if (job.prelude)
            VECTOR_PUSH(&self->jobs, (struct scan_job){job.unit, job.command, NULL});
        else if (!self->failed++)
            self->first_failure =
                say(&runner->arena, "%s: %s", job.unit->step->name, runner_error(runner, task));
        if (job.prelude && job.unit->is_scanned)
            prelude_complete(self->codebase, job.unit);
    }
    free(tasks.items);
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

const char *scanning_run(struct codebase *self, double budget_ns) {
    struct runner *runner = self->request->runner;
    struct scanning scanning = {self, fact_reader_begin(self), .failed = 0};
    struct map compilers = {0};
    struct map preludes = MAP_OF(struct prelude);
    double limit_ns = runner->used_ns + budget_ns;
    add_units(self);
    VECTOR_FOR_EACH (unit, &self->units) {
        word_list command = scan_command_make(self, &compilers, *unit);
        VECTOR_PUSH(&scanning.jobs,
                    (struct scan_job){*unit, command, prelude_join(&preludes, *unit, &command)});
    }
    for (size_t done = 0;
         done < scanning.jobs.count && !runner->stop && runner->used_ns < limit_ns;) {
        size_t first = done;
        done += (size_t)BATCH_PER_JOB * runner->jobs;
        done = done < scanning.jobs.count ? done : scanning.jobs.count;
        run_batch(&scanning, first, done);
    }
    /* A second turn shares the command of the first. */
    for (size_t i = 0; i < scanning.jobs.count && i < self->units.count; i++)
        free(scanning.jobs.items[i].command.items);
    fact_reader_end(&scanning.reader);
    free(scanning.jobs.items);
    return tell_omissions(&scanning);
}
