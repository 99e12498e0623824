#include "profile/prove/sameness.h"

#include "include/tool_names.h"
#include "profile/prove/crates.h"
#include "profile/prove/definitions.h"
#include "profile/prove/hints.h"
#include "profile/prove/initialisers.h"
#include "profile/prove/linked.h"
#include "profile/prove/match.h"
#include "profile/toolchain/flags.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"

const char *const sameness_names[] = {"identical", "equivalent", "unknown", "changed"};

static bool makes_object(const struct step *step) {
    return step->kind == STEP_COMPILE && !step_precompiles(step);
}

/* Most objects are the same, and need not stay in memory. */
static bool are_same_files(const char *base, const char *new) {
    if (files_are_same(base, new))
        return true;
    struct object *objects[] = {object_open(base, NULL, false), object_open(new, NULL, false)};
    bool is_same = objects[0] && objects[1] && match_objects(objects[0], objects[1]);
    for (int i = 0; i < 2; i++) {
        if (objects[i])
            object_close(objects[i]);
    }
    return is_same;
}

bool sameness_of_objects(struct experiment *experiment, const struct step_pair *pair) {
    struct step *const *steps = pair->sides;
    return steps[SIDE_BASE] && steps[SIDE_NEW] && making_has_output(experiment, steps[SIDE_BASE]) &&
           making_has_output(experiment, steps[SIDE_NEW]) &&
           are_same_files(steps[SIDE_BASE]->made[LEVEL_REAL], steps[SIDE_NEW]->made[LEVEL_REAL]);
}

static void begin(struct examination *self) {
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (step, &self->experiment->sides[!side]->plan.steps)
            *examination_step(self, *step) = (struct examined_step){*step, !side, .is_open = false};
    }
    VECTOR_FOR_EACH (pair, &self->experiment->pairs) {
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            if (pair->sides[side])
                *examination_step(self, pair->sides[side]) = (struct examined_step){
                    pair->sides[!side], side, makes_object(pair->sides[side]), .errors = NULL};
        }
    }
}

static bool is_open(struct examination *self, const struct step *step) {
    return step && examination_step(self, step)->is_open;
}

/* The levels above the real one leave out link-time optimisation, and the start of the streams. */
static bool are_linked_alike(struct examination *self, const struct step_pair *pair) {
    bool starts_streams[2];
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        const struct object *object = examination_object(self, pair->sides[side], LEVEL_REAL);
        starts_streams[side] = object && object_find(object, STREAM_STARTER);
    }
    return starts_streams[SIDE_BASE] == starts_streams[SIDE_NEW] &&
           invocation_has(&pair->sides[SIDE_BASE]->invocation, ARGUMENT_LINK_TIME) ==
               invocation_has(&pair->sides[SIDE_NEW]->invocation, ARGUMENT_LINK_TIME);
}

/* Closes each pair whose objects are the same at this level. */
static void settle(struct examination *self) {
    for (int is_made = 0; is_made < 2; is_made++) {
        VECTOR_FOR_EACH (pair, &self->experiment->pairs) {
            const char *files[2];
            for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
                files[side] = is_open(self, pair->sides[side])
                                  ? examination_file(self, pair->sides[side], self->level)
                                  : NULL;
            if (!is_made || !files[0] || !files[1] || self->level == LEVEL_FRONT_END)
                continue;
            self->is_inexact |= self->level == LEVEL_SECTIONED && !are_linked_alike(self, pair);
            examination_step(self, pair->sides[SIDE_BASE])->is_open =
                examination_step(self, pair->sides[SIDE_NEW])->is_open =
                    !are_same_files(files[0], files[1]);
        }
        examination_make_wanted(self);
    }
}

static const char *key_across(struct examination *self, const struct plan *plan, const char *path,
                              enum side side) {
    const struct step *maker = plan_maker(plan, path);
    const struct step *named =
        maker && side == SIDE_NEW ? examination_step(self, maker)->counterpart : maker;
    return !maker ? path : named ? named->key : "";
}

/* Whether the link is given other objects, or any that is still to be compared. */
// NOLINTNEXTLINE(misc-no-recursion): it follows only steps that come earlier in the plan
static bool needs_comparing(struct examination *self, const struct step_pair *pair) {
    const struct plan *plans[] = {&self->experiment->sides[SIDE_BASE]->plan,
                                  &self->experiment->sides[SIDE_NEW]->plan};
    const word_list *inputs[] = {&pair->sides[SIDE_BASE]->inputs, &pair->sides[SIDE_NEW]->inputs};
    if (inputs[SIDE_BASE]->count != inputs[SIDE_NEW]->count)
        return true;
    for (size_t i = 0; i < inputs[SIDE_NEW]->count; i++) {
        struct step_pair makers = {{plan_maker(plans[SIDE_BASE], inputs[SIDE_BASE]->items[i]),
                                    plan_maker(plans[SIDE_NEW], inputs[SIDE_NEW]->items[i])}};
        const struct step *new = makers.sides[SIDE_NEW];
        if (makers.sides[SIDE_BASE] == new)
            continue;
        if (strcmp(key_across(self, plans[SIDE_BASE], inputs[SIDE_BASE]->items[i], SIDE_BASE),
                   key_across(self, plans[SIDE_NEW], inputs[SIDE_NEW]->items[i], SIDE_NEW)) != 0 ||
            !new || !makers.sides[SIDE_BASE] ||
            (new->kind == STEP_COMPILE
                 ? is_open(self, new) || (self->level && self->is_inexact)
                 : plan_earlier_maker(plans[SIDE_NEW], new->output, pair->sides[SIDE_NEW]) &&
                       needs_comparing(self, &makers)))
            return true;
    }
    return false;
}

static void compare_products(struct examination *self, struct product products[2]) {
    if (products[SIDE_BASE].is_whole && products[SIDE_NEW].is_whole)
        definitions_compare(self, products);
    product_free(&products[SIDE_BASE]);
    product_free(&products[SIDE_NEW]);
}

/* The inputs of the links and archives that both sides have. */
static struct map find_taken(struct examination *self, enum side side) {
    const struct plan *plan = &self->experiment->sides[side]->plan;
    struct map taken = MAP_OF(bool);
    for (size_t i = plan->steps.count; i-- > 0;) {
        const struct step *step = plan->steps.items[i];
        for (size_t at = 0;
             (examination_step(self, step)->counterpart || map_find(&taken, step->output)) &&
             at < step->inputs.count;
             at++)
            map_get(&taken, step->inputs.items[at]);
    }
    return taken;
}

static void compare_links(struct examination *self) {
    struct map taken[] = {find_taken(self, SIDE_BASE), find_taken(self, SIDE_NEW)};
    step_list loose[2] = {0};
    VECTOR_FOR_EACH (pair, &self->experiment->pairs) {
        const struct step *step = step_pair_any(pair);
        bool is_product = step->kind == STEP_LINK || step->kind == STEP_ARCHIVE;
        bool is_on_both = pair->sides[SIDE_BASE] && pair->sides[SIDE_NEW];
        bool is_loose = false;
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
            is_loose |= pair->sides[side] && !map_find(&taken[side], pair->sides[side]->output);
        for (enum side side = SIDE_BASE; side <= SIDE_NEW && is_loose && is_open(self, step);
             side++) {
            if (pair->sides[side])
                VECTOR_PUSH(&loose[side], pair->sides[side]);
        }
        if (is_product && is_on_both && needs_comparing(self, pair))
            compare_products(
                self, (struct product[]){product_of_step(self, SIDE_BASE, pair->sides[SIDE_BASE]),
                                         product_of_step(self, SIDE_NEW, step)});
        else if (is_product && !is_on_both && (is_loose || step->kind == STEP_LINK))
            examination_report(self, step->name, step,
                               pair->sides[SIDE_NEW] ? "it is new" : "it is gone", true);
    }
    compare_products(self, (struct product[]){product_of_objects(self, &loose[SIDE_BASE]),
                                              product_of_objects(self, &loose[SIDE_NEW])});
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        free(loose[side].items);
        map_free(&taken[side]);
    }
}

static void compare_at(struct examination *self, enum level level) {
    self->level = level;
    settle(self);
    do {
        self->differences.count = 0;
        compare_links(self);
    } while (examination_make_wanted(self));
}

/* How the flags for code differ, in the first open unit where they do; or NULL. */
static const char *find_other_flags(struct examination *self, const struct step **unit) {
    struct map batches = experiment_lone_readers(self->experiment, SIDE_NEW);
    const char *found = NULL;
    VECTOR_FOR_EACH (pair, &self->experiment->pairs) {
        const struct step *base = pair->sides[SIDE_BASE];
        struct step **batch = is_open(self, base) ? map_find(&batches, base->source) : NULL;
        const struct step *new = pair->sides[SIDE_NEW] ? pair->sides[SIDE_NEW]
                                 : batch               ? *batch
                                                       : NULL;
        if (found || !is_open(self, base) || !new)
            continue;
        AUTO_FREE char *old = flags_for_code(&base->invocation, true);
        AUTO_FREE char *now = flags_for_code(&new->invocation, true);
        AUTO_FREE char *flags = flags_compare(new->invocation.tool, old, now, &(unsigned){0});
        if (flags ||
            strcmp(base->program ? base->program : "", new->program ? new->program : "") != 0)
            found = flags ? arena_copy(&self->experiment->arena, flags) : "another compiler";
        *unit = new;
    }
    map_free(&batches);
    return found;
}

static bool has_lone_objects(struct examination *self) {
    VECTOR_FOR_EACH (pair, &self->experiment->pairs) {
        if (makes_object(step_pair_any(pair)) && !(pair->sides[SIDE_BASE] && pair->sides[SIDE_NEW]))
            return true;
    }
    return false;
}

static void compare_objects(struct examination *self, const word_list *changed) {
    const struct step *unit = NULL;
    compare_at(self, LEVEL_REAL);
    bool has_moved = self->has_moved || has_lone_objects(self);
    if (self->differences.count && (!has_moved || find_other_flags(self, &unit)))
        compare_at(self, LEVEL_SECTIONED);
    if (!self->differences.count)
        return;
    const char *flags = find_other_flags(self, &unit);
    if (flags) {
        VECTOR_FOR_EACH (difference, &self->differences)
            difference->reason =
                say(&self->experiment->arena, "%s, with %s", difference->reason, flags);
        return;
    }
    self->is_inexact = true;
    self->has_moved = has_moved;
    compare_at(self, LEVEL_FRONT_END);
    if (!self->differences.count)
        hints_compare(self, changed);
}

/* Its words, but for the files that the build makes. The caller frees it. */
static char *link_flags(const struct plan *plan, const struct step *link, bool with_linker) {
    char *flags = xstrdup("");
    FOR_EACH_ARGUMENT (argument, &link->invocation) {
        const char *word = argument.words[0];
        bool is_left_out =
            argument.kind == ARGUMENT_OPERAND ? plan_maker(plan, plan_path(link->folder, word)) ||
                                                    !MATCHES(word, "*.[ao]", "*.so*", "*.l[ds]*")
            : argument.kind == ARGUMENT_LINKER
                ? !with_linker
                : !(argument.kind == ARGUMENT_LINKING || argument.kind == ARGUMENT_LIBRARY ||
                    argument.kind == ARGUMENT_OTHER || argument.kind == ARGUMENT_SANITIZER ||
                    argument.kind == ARGUMENT_INSTRUMENTATION) ||
                      MATCHES(word, "-g*", "-f*pch*", "-pipe");
        for (size_t i = 0; !is_left_out && i < argument.count; i++)
            flags = reconcat(flags, flags, argument.words[i], i + 1 < argument.count ? " " : "\n",
                             NULL);
    }
    return flags;
}

static const char *other_foreign_input(struct experiment *experiment, const struct step *link) {
    struct view *views[] = {&experiment->sides[SIDE_BASE]->view,
                            &experiment->sides[SIDE_NEW]->view};
    VECTOR_FOR_EACH (path, &link->inputs) {
        if (view_has(views[SIDE_NEW], *path) &&
            !plan_maker(&experiment->sides[SIDE_NEW]->plan, *path) &&
            files_exist(view_file(views[SIDE_BASE], *path), "") &&
            files_exist(view_file(views[SIDE_NEW], *path), "") && !view_files_match(views, *path))
            return say(&experiment->arena, "another %s", path_last(*path));
    }
    return NULL;
}

static void compare_linked_files(struct examination *self, const struct step_pair *pair) {
    struct experiment *experiment = self->experiment;
    const char *others[2];
    for (int with_linker = 0; with_linker < 2; with_linker++) {
        AUTO_FREE char *old =
            link_flags(&experiment->sides[SIDE_BASE]->plan, pair->sides[SIDE_BASE], with_linker);
        AUTO_FREE char *now =
            link_flags(&experiment->sides[SIDE_NEW]->plan, pair->sides[SIDE_NEW], with_linker);
        AUTO_FREE char *flags =
            flags_compare(pair->sides[SIDE_NEW]->invocation.tool, old, now, &(unsigned){0});
        others[with_linker] = flags ? arena_copy(&experiment->arena, flags)
                                    : other_foreign_input(experiment, pair->sides[SIDE_NEW]);
    }
    bool are_made = making_has_output(experiment, pair->sides[SIDE_BASE]) &&
                    making_has_output(experiment, pair->sides[SIDE_NEW]);
    if (are_made && linked_are_identical(pair->sides[SIDE_BASE]->made[LEVEL_REAL],
                                         pair->sides[SIDE_NEW]->made[LEVEL_REAL]))
        return;
    size_t count = self->differences.count;
    if (are_made)
        (others[true] && !self->is_inexact ? linked_compare_contents : linked_compare_order)(self,
                                                                                             pair);
    if (count == self->differences.count && others[!are_made])
        examination_report(
            self, pair->sides[SIDE_NEW]->name, pair->sides[SIDE_NEW],
            say(&experiment->arena, "it is linked in another way (%s)", others[!are_made]), false);
}

/* A recording keeps only the last compile to write a path, so the others cannot be compared. */
static void report_overwritten(struct examination *self) {
    struct build_side *side = self->experiment->sides[SIDE_NEW];
    for (size_t i = 0; side->built && i < side->built->build.processes.count; i++) {
        const struct process *process = side->built->build.processes.items[i];
        const char *input = process->is_superseded ? process->invocation.input : NULL;
        const char *path = input ? plan_path(view_unspell(&side->view, process->directory),
                                             view_unspell(&side->view, input))
                                 : NULL;
        if (path && MATCHES(path, C_FAMILY_NAMES) && !map_find(&side->built->spellings, path))
            examination_report(self, path_last(path), NULL,
                               "another compile writes over its object, so it cannot be compared",
                               false);
    }
}

/* One for each name, with the certain ones first. */
static difference_list sorted_differences(const difference_list *all) {
    difference_list sorted = {0};
    struct map names = MAP_OF(bool);
    for (int is_certain = 1; is_certain >= 0; is_certain--) {
        VECTOR_FOR_EACH (difference, all) {
            if (difference->is_certain == is_certain && !map_find(&names, difference->symbol) &&
                map_get(&names, difference->symbol))
                VECTOR_PUSH(&sorted, *difference);
        }
    }
    map_free(&names);
    return sorted;
}

struct program_verdict sameness_judge(struct experiment *experiment, const word_list *changed) {
    struct examination self = {experiment, .steps = MAP_OF(struct examined_step)};
    begin(&self);
    compare_objects(&self, changed);
    for (size_t i = 0; i < experiment->pairs.count && !self.differences.count; i++) {
        const struct step_pair *pair = &experiment->pairs.items[i];
        if (pair->sides[SIDE_BASE] && pair->sides[SIDE_NEW] &&
            pair->sides[SIDE_NEW]->kind == STEP_LINK)
            compare_linked_files(&self, pair);
    }
    crates_compare(&self, changed);
    report_overwritten(&self);
    if (experiment->runner->stop) {
        self.differences.count = 0;
        examination_report(&self, "the build", NULL,
                           say(&experiment->arena, "%s before its objects were compared",
                               experiment->runner->stop),
                           false);
    }
    struct program_verdict verdict = {self.is_inexact ? SAMENESS_EQUIVALENT : SAMENESS_IDENTICAL,
                                      sorted_differences(&self.differences)};
    if (verdict.differences.count)
        verdict.sameness =
            verdict.differences.items[0].is_certain ? SAMENESS_CHANGED : SAMENESS_UNKNOWN;
    free(self.differences.items);
    free(self.wanted.items);
    map_free(&self.steps);

    return verdict;
}
