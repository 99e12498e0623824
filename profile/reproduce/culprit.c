/* Which unit pays most for the subject, and whether the reproducer does too. */
#include "profile/attribute/functions.h"
#include "profile/attribute/symbols.h"
#include "profile/query/why_selection.h"
#include "profile/read/load.h"
#include "profile/reproduce/reproducer.h"
#include "profile/util/files.h"

const char *reproducer_run(struct reproducer *self, struct task command, const char **output) {
    struct arena *arena = self->arena;
    command.view = &self->view;
    if (!runner_run(self->runner, &command, 1))
        return self->runner->stop;
    AUTO_FREE char *log = output ? files_read(command.log, NULL) : NULL;
    if (output)
        *output = arena_text(arena, log ? log : "", log ? strlen(log) : 0);
    return command.has_succeeded ? NULL
                                 : say(arena, "a command failed, with %s",
                                       quote(arena, runner_error(self->runner, &command)));
}

static void look_inside(struct reproducer *self) {
    struct unit inside;
    if (load_unit(self->unit, self->unit->insides.items, &inside))
        return;
    self->language = inside.invocation.language
                         ? arena_copy(self->arena, inside.invocation.language)
                     : strcmp(inside.tool, "cc1plus") == 0 ? "c++"
                     : strcmp(inside.tool, "cc1") == 0     ? "c"
                                                           : NULL;
    uint64_t longest_ns = 0;
    for (size_t i = 0; i < inside.function_count; i++) {
        const struct unit_function *function = &inside.functions[i];
        const struct symbol *symbol = symbols_find(&self->recorded->analysis.names, function->name);
        if (symbol && OWN_TIME(function) > longest_ns &&
            (symbol->function == self->subject || symbol->function->set == self->subject)) {
            longest_ns = OWN_TIME(function);
            self->symbol = arena_copy(self->arena, function->name);
        }
    }
    unit_free(&inside);
}

const char *culprit_find(struct reproducer *self) {
    struct row *subject = (struct row *)&self->subject->row;
    selection_list selections = selections_make(&self->recorded->analysis, &self->recorded->build,
                                                &(table){&subject, 1, 1});
    VECTOR_FOR_EACH (unit, &self->recorded->build.units) {
        const struct row *row =
            selection_row_of(&selections.items[0]->tables[WHY_UNITS],
                             names_get_unit(&self->recorded->analysis.names, *unit));
        if ((row->count || row->total_ns) && (*unit)->kind == UNIT_COMPILE &&
            (*unit)->insides.count &&
            (row->total_ns > self->recorded_ns ||
             (self->unit && row->total_ns == self->recorded_ns &&
              (*unit)->busy_ns > self->unit->busy_ns))) {
            self->unit = *unit;
            self->recorded_ns = row->total_ns;
        }
    }
    selection_free(selections.items[0]);
    free(selections.items);
    if (self->unit)
        look_inside(self);
    return self->unit ? NULL : "no compile that was seen from inside pays for it";
}

word_list culprit_options(const struct reproducer *self) {
    word_list options = {0};
    if (self->subject->kind == COST_PROBE)
        words_add(&options, LIST("--probe", self->subject->row.name));
    else if (self->subject->kind == COST_SAMPLED)
        VECTOR_PUSH(&options, "--sample=250");
    return options;
}

static const char *measure(struct reproducer *self, const char *input, uint64_t *subject_ns,
                           uint64_t *unit_ns) {
    const char *recording = runner_path(self->runner, ".ccprof");
    struct task command = {.folder = self->folder};
    words_add(&command.words, LIST(self->own_program, "record", "-o", recording));
    word_list options = culprit_options(self);
    VECTOR_FOR_EACH (option, &options)
        VECTOR_PUSH(&command.words, *option);
    free(options.items);
    words_add(&command.words, LIST("--", "env", "-u", "COMPILER", "sh", "./run.sh", input));
    const char *problem = reproducer_run(self, command, NULL);
    if (problem)
        return problem;

    struct build build;
    struct analysis analysis;
    analysis_init(&analysis, &build);
    AUTO_FREE char *damage = load_profile(
        recording, &(struct load_options){{analysis_add_unit, &analysis}, .with_samples = true},
        &build);
    analysis_finish(&analysis);
    VECTOR_FOR_EACH (row, &analysis.names.of[self->subject->kind].values) {
        if (strcmp(((struct row *)*row)->name, self->subject->row.name) == 0)
            *subject_ns += ((struct row *)*row)->total_ns;
    }
    *unit_ns = build_unit_time(&build);
    analysis_free(&analysis);
    build_free(&build);
    return damage ? arena_copy(self->arena, damage) : NULL;
}

const char *culprit_replay(struct reproducer *self) {
    const char *problem = measure(self, self->input, &self->replayed_ns, &self->replayed_unit_ns);
    enum cost_kind kind = self->subject->kind;
    self->is_whole_unit = kind == COST_UNIT || kind == COST_CRATE || kind == COST_HEADER ||
                          (kind == COST_MACRO && !build_unit_is_crate(self->unit));
    if (self->is_whole_unit) {
        self->recorded_ns = self->unit->busy_ns;
        self->replayed_ns = self->replayed_unit_ns;
    }
    if (!problem && self->ir && !build_unit_is_crate(self->unit))
        problem = measure(self, self->ir, &self->replayed_ir_ns, &(uint64_t){0});
    return problem;
}
