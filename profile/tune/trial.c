#include "profile/tune/trial.h"

#include "profile/prove/timing.h"
#include "profile/replay/reach.h"
#include "profile/util/files.h"
#include "profile/util/json_values.h"
#include "profile/util/quantities.h"
#include <errno.h>
#include <inttypes.h>
#include <math.h>

/* A narrower margin may cost this share of the steps that are replaced; or, if they are short, as
 * much as they do, up to so much. */
#define SPARE_SHARE 0.2
#define SPARE_NS 1e9

static uint64_t hashed_on(uint64_t hash, const char *text) {
    return map_hash((uint64_t[]){hash, map_hash(text, strlen(text))}, 2 * sizeof hash);
}

void trial_open_sides(struct tuning *tuning, struct configuration *self) {
    for (enum side side = SIDE_BASE; side <= SIDE_NEW && !tuning->runner->stop; side++)
        project_copy(&self->project, tuning->runner, &self->sides[side], COPY_FOR_REPLAY,
                     &self->snapshot);
    if (tuning->runner->stop)
        return;
    struct view *view = &self->sides[SIDE_BASE].view;
    reach_check_steps(&self->recorded, view);
    reach_make_plan(&self->sides[SIDE_BASE].plan, &self->recorded.plan, &(word_list){0},
                    &tuning->arena);
    self->state = self->recorded.build.start_epoch_ns;
    VECTOR_FOR_EACH (file, &self->recorded.spellings.values)
        self->state += files_digest(view_file(view, map_key(&self->recorded.spellings, *file)));
}

struct step *trial_current(const struct configuration *configuration, const struct step *recorded) {
    return plan_maker(&configuration->sides[SIDE_BASE].plan, recorded->output);
}

struct trial trial_begin(struct tuning *tuning, struct configuration *configuration) {
    return (struct trial){tuning, configuration, runner_path(tuning->runner, ""),
                          MAP_OF(struct step *), .hash = configuration->state};
}

void trial_next_round(struct trial *self) {
    VECTOR_FOR_EACH (substitution, &self->substitutions)
        free(substitution->replaced.items);
    self->substitutions.count = self->objections.count = 0;
    self->hash = self->configuration->state;
}

void trial_end(struct trial *self) {
    trial_next_round(self);
    free(self->substitutions.items);
    free(self->objections.items);
    free(self->experiment.pairs.items);
    map_free(&self->steps);
}

void trial_write(struct trial *self, const char *path, const char *text) {
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        struct view *view = &self->configuration->sides[side].view;
        const char *spelt = view_spell(view, text);
        AUTO_FREE char *old = files_read(view_file(view, path), NULL);
        if (!(old && strcmp(old, spelt) == 0) && !view_write(view, path, spelt, strlen(spelt)))
            runner_fail(self->tuning->runner,
                        say(&self->tuning->arena, "a copy of %s cannot be written: %s", path,
                            strerror(errno)));
    }
}

static struct invocation parse(struct arena *arena, const struct tool *tool,
                               const word_list *words) {
    struct string_list own = {arena_allocate(arena, (words->count + 1) * sizeof(char *)),
                              words->count};
    for (size_t i = 0; i < words->count; i++)
        own.items[i] = words->items[i];
    return invocation_parse(tool, own,
                            arena_allocate(arena, (own.count + 1) * sizeof(struct word_class)));
}

struct step *trial_add(struct trial *self, const struct step *like, word_list words,
                       const char *inputs, const step_list *replaced) {
    struct arena *arena = &self->tuning->arena;
    uint64_t hash = hashed_on(hashed_on(0, like->key), inputs);
    VECTOR_FOR_EACH (word, &words)
        hash = hashed_on(hash, *word);
    struct step **step = map_get_bytes(&self->steps, &hash, sizeof hash);
    if (!*step) {
        *step = step_copy(arena, like);
        if (words.count)
            (*step)->invocation = parse(arena, like->invocation.tool, &words);
    }
    free(words.items);
    self->hash += hash;
    struct substitution substitution = {*step, {0}};
    for (size_t i = 0; replaced && i < replaced->count; i++)
        VECTOR_PUSH(&substitution.replaced, replaced->items[i]);
    VECTOR_PUSH(&self->substitutions, substitution);
    return *step;
}

struct step *trial_add_flags(struct trial *self, struct step *old, const char *const *flags,
                             const char *inputs) {
    word_list words = {0};
    words_add_count(&words, old->invocation.words.items, old->invocation.words.count);
    words_add(&words, flags);
    return trial_add(self, old, words, inputs, &(step_list){&old, 1, 0});
}

/* `renamed` leads from each object that a batch has taken in to the batch's. */
static const char *renamed_once(const struct map *renamed, const char *path, word_list *taken) {
    const char **other = map_find(renamed, path);
    if (!other)
        return path;
    return words_have(taken, *other) ? NULL : VECTOR_PUSH(taken, *other);
}

static struct step *with_new_inputs(struct arena *arena, const struct step *old,
                                    const struct map *renamed) {
    struct step *step = step_copy(arena, old);
    word_list taken = {0};
    step->inputs = (word_list){0};
    VECTOR_FOR_EACH (input, &old->inputs) {
        const char *path = renamed_once(renamed, *input, &taken);
        if (path)
            VECTOR_PUSH(&step->inputs, path);
    }
    word_list words = {0};
    bool has_renamed = taken.count > 0;
    taken.count = 0;
    for (size_t i = 0; has_renamed && i < old->invocation.words.count; i++) {
        const char *word = old->invocation.words.items[i];
        const char *path = plan_path(old->folder, word);
        word = map_find(renamed, path) ? renamed_once(renamed, path, &taken) : word;
        if (word)
            VECTOR_PUSH(&words, word);
    }
    if (has_renamed)
        step->invocation = parse(arena, old->invocation.tool, &words);
    free(words.items);
    free(taken.items);
    return step;
}

static void make_plan(struct trial *self) {
    struct build_side *sides = self->configuration->sides;
    struct plan *plan = &sides[SIDE_NEW].plan;
    struct map replacing = MAP_OF(struct step *);
    struct map renamed = MAP_OF(const char *);
    plan_free(plan);
    VECTOR_FOR_EACH (substitution, &self->substitutions) {
        if (!substitution->replaced.count)
            plan_add(plan, substitution->step);
        VECTOR_FOR_EACH (old, &substitution->replaced) {
            *(struct step **)map_get(&replacing, (*old)->output) = substitution->step;
            if ((*old)->output != substitution->step->output)
                *(const char **)map_get(&renamed, (*old)->output) = substitution->step->output;
        }
    }
    VECTOR_FOR_EACH (item, &sides[SIDE_BASE].plan.steps) {
        struct step **new = map_find(&replacing, (*item)->output);
        bool follows = false;
        VECTOR_FOR_EACH (input, &(*item)->inputs)
            follows |= map_find(&renamed, *input) ||
                       (plan_maker(plan, *input) &&
                        plan_maker(plan, *input) != plan_maker(&sides[SIDE_BASE].plan, *input));
        if (!new || plan_maker(plan, (*new)->output) != *new)
            plan_add(plan, new ? *new
                           : follows && !self->leaves_out_links
                               ? with_new_inputs(&self->tuning->arena, *item, &renamed)
                               : *item);
    }
    map_free(&replacing);
    map_free(&renamed);
    self->experiment = (struct experiment){self->tuning->runner,
                                           {&sides[SIDE_BASE], &sides[SIDE_NEW]},
                                           &self->configuration->recorded,
                                           .pairs = self->experiment.pairs,
                                           .arena = self->experiment.arena};
    experiment_pair_steps(&self->experiment);
}

enum stage {
    STAGE_HEADERS,
    STAGE_OBJECTS,
    STAGE_LINKS
};

/* A link of the same objects in the same way is known to work. */
static bool must_link(struct trial *self) {
    VECTOR_FOR_EACH (substitution, &self->substitutions) {
        struct step_pair pair = {
            {substitution->replaced.count ? substitution->replaced.items[0] : NULL,
             substitution->step}};
        if (pair.sides[SIDE_BASE] && !step_precompiles(substitution->step) &&
            (substitution->step->kind == STEP_LINK || substitution->replaced.count > 1 ||
             (self->changed.count && !sameness_of_objects(&self->experiment, &pair))))
            return true;
    }
    return false;
}

static bool make_steps(struct trial *self, enum stage last) {
    for (enum stage stage = STAGE_HEADERS;
         stage <= last && !self->objections.count && (stage != STAGE_LINKS || must_link(self));
         stage++) {
        order_list orders = {0};
        VECTOR_FOR_EACH (pair, &self->experiment.pairs) {
            struct step *step = pair->sides[SIDE_NEW];
            if (step && !step->made_ns && !step->refusal &&
                step->kind == (stage == STAGE_LINKS ? STEP_LINK : STEP_COMPILE) &&
                step_precompiles(step) == (stage == STAGE_HEADERS))
                VECTOR_PUSH(&orders, (struct order){SIDE_NEW, step, LEVEL_REAL,
                                                    stage == STAGE_LINKS ? NULL : self->recording,
                                                    .may_fail = true});
            /* What another linker makes is compared with what the old one does. */
            struct step *old = pair->sides[SIDE_BASE];
            if (stage == STAGE_LINKS && step && old && old->kind == STEP_LINK && !old->refusal &&
                invocation_has(&step->invocation, ARGUMENT_LINKER) !=
                    invocation_has(&old->invocation, ARGUMENT_LINKER) &&
                !making_has_output(&self->experiment, old))
                VECTOR_PUSH(&orders, (struct order){SIDE_BASE, old, LEVEL_REAL, .may_fail = true});
        }
        if (orders.count)
            making_run(&self->experiment, &orders);
        VECTOR_FOR_EACH (order, &orders) {
            if (order->errors)
                objections_to_failure(&self->objections, &self->experiment, &self->substitutions,
                                      order);
        }
        free(orders.items);
    }
    return !self->tuning->runner->stop;
}

static void object_to_failure(struct trial *self) {
    const struct failure *failure = &self->experiment.failure;
    struct arena *arena = &self->tuning->arena;
    if (failure->errors)
        VECTOR_PUSH(
            &self->objections,
            (struct objection){.reason = say(arena, "%s fails when it is run by itself: %s",
                                             quote(arena, failure->step->name), failure->error),
                               failure->errors,
                               .is_error = true});
}

static json_t *kept_result(const struct trial *self, bool adds) {
    const char *key = say(&self->tuning->arena, "%016" PRIx64, self->hash);
    if (adds && !json_object_get(self->tuning->trials, key))
        json_object_set_new(self->tuning->trials, key, must(json_object()));
    return json_object_get(self->tuning->trials, key);
}

static json_t *name_of(struct trial *self, const struct step *step) {
    return must(json_sprintf("%016" PRIx64, step ? hashed_on(self->hash, step->output) : 0));
}

static const struct step *step_named(struct trial *self, enum side side, const json_t *name) {
    const struct step *found = NULL;
    VECTOR_FOR_EACH (pair, &self->experiment.pairs) {
        json_t *own = name_of(self, pair->sides[side]);
        found = json_equal(own, name) ? pair->sides[side] : found;
        json_decref(own);
    }
    return found;
}

static void keep_check(struct trial *self) {
    json_t *rows = must(json_array());
    struct arena *arena = &self->tuning->arena;
    VECTOR_FOR_EACH (each, &self->objections)
        json_array_append_new(
            rows,
            json_pack("{so so ss ss* sb sb}", "step", name_of(self, each->step), "within",
                      name_of(self, each->within), "reason",
                      arena_text(arena, each->reason, strlen(each->reason)), "shown",
                      each->shown ? arena_text(arena, each->shown, strlen(each->shown)) : NULL,
                      "is_error", each->is_error, "is_change", each->is_change));
    json_object_update_new(kept_result(self, true),
                           json_pack("{so si}", "objections", rows, "sameness", self->sameness));
}

static bool recall_check(struct trial *self) {
    const json_t *rows = json_object_get(kept_result(self, false), "objections");
    struct arena *arena = &self->tuning->arena;
    size_t index;
    const json_t *row;
    json_array_foreach (rows, index, row)
        VECTOR_PUSH(&self->objections,
                    (struct objection){
                        step_named(self, SIDE_BASE, json_object_get(row, "step")),
                        step_named(self, SIDE_NEW, json_object_get(row, "within")),
                        arena_copy(arena, text_at(row, "reason")),
                        text_at(row, "shown")[0] ? arena_copy(arena, text_at(row, "shown")) : NULL,
                        json_is_true(json_object_get(row, "is_error")),
                        json_is_true(json_object_get(row, "is_change"))});
    self->sameness =
        count_at(kept_result(self, false), "sameness") ? SAMENESS_EQUIVALENT : SAMENESS_IDENTICAL;
    return rows != NULL;
}

bool trial_check(struct trial *self) {
    make_plan(self);
    if (recall_check(self))
        return true;
    if (!make_steps(self, STAGE_LINKS))
        return false;
    object_to_failure(self);
    double used_ns = self->tuning->runner->used_ns;
    struct program_verdict verdict = self->objections.count
                                         ? (struct program_verdict){SAMENESS_UNKNOWN, {0}}
                                         : sameness_judge(&self->experiment, &self->changed);
    self->sameness = verdict.sameness;
    self->proof_ns += self->tuning->runner->used_ns - used_ns;
    for (size_t i = 0; i < verdict.differences.count && !self->tuning->runner->stop; i++)
        VECTOR_PUSH(&self->objections,
                    objection_to_difference(&self->experiment, &self->substitutions,
                                            &verdict.differences.items[i],
                                            self->configuration->files.top, i == 0));
    free(verdict.differences.items);
    if (!self->tuning->runner->stop)
        keep_check(self);
    return !self->tuning->runner->stop;
}

static json_t *measure(struct trial *self) {
    double reach_ns = 0;
    VECTOR_FOR_EACH (pair, &self->experiment.pairs)
        reach_ns += pair->sides[SIDE_BASE] ? pair->sides[SIDE_BASE]->cpu_ns : 0;
    make_steps(self, STAGE_OBJECTS);
    struct timing timing = timing_measure(
        &self->experiment,
        &(struct timing_request){-1, fmax(SPARE_SHARE * reach_ns, fmin(reach_ns, SPARE_NS)),
                                 .recording = self->recording});
    if (self->tuning->runner->stop)
        return NULL;
    json_t *steps = must(json_array());
    VECTOR_FOR_EACH (pair, &self->experiment.pairs) {
        const struct step *step = step_pair_any(pair);
        json_array_append_new(steps, json_pack("{sf sI sI}", "cpu_ns", step->cpu_ns, "work",
                                               (json_int_t)step->work, "peak_rss_bytes",
                                               (json_int_t)step->peak_rss_bytes));
    }
    bool is_known = isfinite(timing.change.margin_ns) && !self->experiment.failure.errors &&
                    !self->objections.count;
    json_object_update_new(kept_result(self, true),
                           json_pack("{so sf sf}", "steps", steps, "saving_ns",
                                     is_known ? -timing.change.delta_ns : 0, "margin_ns",
                                     is_known ? timing.change.margin_ns : reach_ns));
    return kept_result(self, false);
}

bool trial_time(struct trial *self, struct candidate *candidate) {
    make_plan(self);
    const json_t *result = kept_result(self, false);
    result = json_array_size(json_object_get(result, "steps")) == self->experiment.pairs.count
                 ? result
                 : measure(self);
    for (size_t i = 0; result && i < self->experiment.pairs.count; i++) {
        struct step *step = self->experiment.pairs.items[i].sides[SIDE_NEW];
        const json_t *row = json_array_get(json_object_get(result, "steps"), i);
        if (!step)
            continue;
        step->cpu_ns = number_at(row, "cpu_ns");
        step->work = count_at(row, "work");
        step->peak_rss_bytes = count_at(row, "peak_rss_bytes");
    }
    candidate->measured_ns = number_at(result, "saving_ns");
    candidate->margin_ns = number_at(result, "margin_ns");
    candidate->program = self->sameness;
    struct build_side *sides = self->configuration->sides;
    tuning_price(self->configuration,
                 (const struct plan *[]){&sides[SIDE_BASE].plan, &sides[SIDE_NEW].plan},
                 candidate->prices);
    return result != NULL;
}

bool trial_judge(struct trial *self, struct candidate *candidate, double least_ns) {
    struct tuning *tuning = self->tuning;
    const struct price *prices = candidate->prices;
    const char *reason =
        tuning->is_for_edits && prices[SIDE_NEW].edit_ns >= prices[SIDE_BASE].edit_ns
            ? say(&tuning->arena, "the average edit would cost %s, from %s",
                  quantity_time((uint64_t)prices[SIDE_NEW].edit_ns).text,
                  quantity_time((uint64_t)prices[SIDE_BASE].edit_ns).text)
        : tuning->is_for_edits && candidate->kind == FIX_PCH ? NULL
        : candidate->measured_ns < -candidate->margin_ns     ? "it is slower"
        : candidate->measured_ns <= candidate->margin_ns ? "it saves no more than the times vary"
        : candidate->measured_ns < least_ns
            ? "it saves too little to be worth its lines and its price"
            : NULL;
    if (reason)
        candidate_reject(tuning, candidate, (struct objection){.reason = reason});
    return !reason;
}

void trial_accept(struct trial *self) {
    struct build_side *sides = self->configuration->sides;
    plan_free(&sides[SIDE_BASE].plan);
    sides[SIDE_BASE].plan = sides[SIDE_NEW].plan;
    sides[SIDE_NEW].plan = (struct plan){0};
    self->configuration->state = self->hash;
}
