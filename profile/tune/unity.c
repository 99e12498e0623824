/* Unity batches: several sources of one target as one unit, which reads their headers once. */
#include "profile/replay/commands.h"
#include "profile/tune/groups.h"
#include "profile/tune/searches.h"
#include "profile/tune/trial.h"
#include "profile/util/quantities.h"
#include <math.h>

/* An edit to one source compiles its whole batch again. So batches are short, and must save this
 * share of what their sources cost. */
#define MOST_MEMBERS 12
#define LEAST_SHARE 0.2
#define MOST_ROUNDS 5

typedef VECTOR(step_list) batch_list;

struct batcher {
    struct tuning *tuning;
    struct configuration *first;
    double largest_ns; /* Of a batch. */
    struct map
        numbers; /* Of the batches that sources are in, by the target's folder and the source. */
    unsigned batch_count;
    /* Of the target in hand. */
    const struct target *target;
    batch_list batches;
    bool has_split;             /* Those at fault have had their second chance. */
    struct objection objection; /* The first. */
};

static double cost_of(const step_list *steps) {
    double ns = 0;
    VECTOR_FOR_EACH (step, steps)
        ns += (*step)->cpu_ns;
    return ns;
}

/* What the source would add to a batch that has spent on those items, to which it adds its own. */
static double add_to(struct batcher *self, struct map *spent, const struct step *step) {
    const struct unit_usage *usage = usage_of(&self->tuning->usage, step);
    double share = 1 - (spent->values.count ? usage->start_share : 0);
    double headers = 0;
    VECTOR_FOR_EACH (spending, &usage->spendings) {
        bool is_loaded = step->precompiled && !step->is_as_recorded && spending->item->path;
        headers += is_loaded ? spending->share : 0;
        share -= is_loaded || map_find_bytes(spent, &spending->item, sizeof(void *))
                     ? spending->share
                     : 0;
        map_get_bytes(spent, &spending->item, sizeof(void *));
    }
    return step->cpu_ns * fmax(share, 0) / fmax(1 - headers, 0.05);
}

/* Adds batches of neighbours, of even lengths. Returns what they would save. */
static double arrange(struct batcher *self, const step_list *sources, batch_list *batches) {
    bool is_whole = self->first->files.system->batching == BATCHES_WHOLE_TARGETS;
    size_t fewest = (sources->count + MOST_MEMBERS - 1) / MOST_MEMBERS;
    size_t most = fewest ? (sources->count + fewest - 1) / fewest : 0;
    double saved_ns = 0;
    for (size_t at = 0; at < sources->count;) {
        step_list batch = {0};
        struct map spent = MAP_OF(bool);
        double ns = 0;
        for (; at < sources->count && batch.count < most && (is_whole || ns < self->largest_ns);
             at++)
            ns += add_to(self, &spent, VECTOR_PUSH(&batch, sources->items[at]));
        map_free(&spent);
        saved_ns += cost_of(&batch) - ns;
        if (batches && (batch.count > 1 || is_whole))
            VECTOR_PUSH(batches, batch);
        else
            free(batch.items);
    }
    return saved_ns;
}

static void free_batches(batch_list *batches) {
    VECTOR_FOR_EACH (batch, batches)
        free(batch->items);
    free(batches->items);
    *batches = (batch_list){0};
}

static void note(struct batcher *self, struct objection objection) {
    if (!self->objection.reason)
        self->objection = objection_with_place(&self->tuning->arena, objection);
}

/* NULL if nothing in the object keeps it out of a batch. */
static const char *reason_in_object(const char *path, const struct step *step) {
    struct object *object = path ? object_open(path, step, false) : NULL;
    const char *reason = NULL;
    for (size_t i = 0; object && i < object->roots.count; i++) {
        if (MATCHES(object->roots.items[i]->section_name, ".init_array*", ".ctors*",
                    ".fini_array*"))
            reason =
                "code that runs before `main` could run in another order, or in other programs";
    }
    if (object)
        object_close(object);
    return reason;
}

/* Only the front end's object shows whether an initialiser is more than that of <iostream>. */
static step_list free_to_join(struct batcher *self, struct trial *trial, const step_list *sources) {
    struct build_side *sides = self->first->sides;
    struct experiment experiment = {self->tuning->runner,
                                    {&sides[SIDE_BASE], &sides[SIDE_NEW]},
                                    &self->first->recorded,
                                    .pairs = {0}};
    order_list orders = {0};
    double used_ns = self->tuning->runner->used_ns;
    VECTOR_FOR_EACH (step, sources) {
        if (!(*step)->made[LEVEL_FRONT_END] && (!making_has_output(&experiment, *step) ||
                                                reason_in_object((*step)->made[LEVEL_REAL], *step)))
            VECTOR_PUSH(&orders,
                        (struct order){SIDE_BASE, *step, LEVEL_FRONT_END, .may_fail = true});
    }
    if (orders.count)
        making_run(&experiment, &orders);
    free(orders.items);
    trial->proof_ns += self->tuning->runner->used_ns - used_ns;
    step_list willing = {0};
    VECTOR_FOR_EACH (step, sources) {
        const char *reason = reason_in_object((*step)->made[LEVEL_FRONT_END], *step);
        if (reason)
            note(self, (struct objection){*step, .reason = reason});
        else
            VECTOR_PUSH(&willing, *step);
    }
    return willing;
}

static void add_batch(struct batcher *self, struct trial *trial, const step_list *batch) {
    struct arena *arena = &self->tuning->arena;
    const char *text = "";
    struct step model = *batch->items[0];
    model.reads = (word_list){0};
    VECTOR_FOR_EACH (member, batch) {
        text = say(arena, "%s#include \"%s\"\n", text, (*member)->source);
        VECTOR_PUSH(&model.reads, (*member)->source);
    }
    VECTOR_FOR_EACH (member, batch) {
        VECTOR_FOR_EACH (read, &(*member)->reads) {
            if (!words_have(&model.reads, *read))
                VECTOR_PUSH(&model.reads, *read);
        }
    }
    model.source =
        plan_path(self->target->objects,
                  say(arena, "batch-%llx.%s", (unsigned long long)map_hash(text, strlen(text)),
                      strcmp(model.language, "c") == 0 ? "c" : "cpp"));
    model.name = path_last(model.source);
    model.key = model.output = plan_path("", say(arena, "%s.o", model.source));
    model.cpu_ns = cost_of(batch);
    word_list words = commands_flags(batch->items[0]);
    words_add(&words, LIST("-c", model.source, "-o", model.output));
    trial_write(trial, model.source, text);
    trial_add(trial, &model, words, "", batch);
}

/* Those that are at fault try again together, and so do the rest. Where none is named, the batch is
 * halved. */
static void split(struct batcher *self, const struct trial *trial) {
    batch_list next = {0};
    step_list blamed = {0};
    bool is_about_all = true;
    VECTOR_FOR_EACH (objection, &trial->objections)
        is_about_all &= !objection->within;
    VECTOR_FOR_EACH (batch, &self->batches) {
        size_t i = (size_t)(batch - self->batches.items);
        step_list parts[2] = {0};
        bool is_objected_to = is_about_all;
        VECTOR_FOR_EACH (objection, &trial->objections)
            is_objected_to |= objection->within == trial->substitutions.items[i].step;
        VECTOR_FOR_EACH (member, batch) {
            bool is_blamed = false;
            VECTOR_FOR_EACH (objection, &trial->objections)
                is_blamed |= objection->step == *member;
            VECTOR_PUSH(&parts[is_blamed], *member);
        }
        if (is_objected_to && (!parts[true].count || !parts[false].count)) {
            arrange(self, &(step_list){batch->items, batch->count / 2, 0}, &next);
            arrange(
                self,
                &(step_list){batch->items + batch->count / 2, batch->count - batch->count / 2, 0},
                &next);
        } else if (parts[false].count > 1) {
            VECTOR_PUSH(&next, parts[false]);
            parts[false].items = NULL;
        }
        for (size_t at = 0; parts[false].count && at < parts[true].count; at++) {
            if (!self->has_split)
                VECTOR_PUSH(&blamed, parts[true].items[at]);
        }
        free(parts[false].items);
        free(parts[true].items);
    }
    arrange(self, &blamed, &next);
    free(blamed.items);
    free_batches(&self->batches);
    self->batches = next;
    self->has_split = true;
}

/* Once the rounds are used up, a batch that is objected to is given up. */
static void drop_failed(struct batcher *self, const struct trial *trial) {
    size_t kept = 0;
    for (size_t i = 0; i < self->batches.count; i++) {
        bool has_failed = false;
        VECTOR_FOR_EACH (objection, &trial->objections)
            has_failed |=
                !objection->within || objection->within == trial->substitutions.items[i].step;
        if (has_failed)
            free(self->batches.items[i].items);
        else
            self->batches.items[kept++] = self->batches.items[i];
    }
    self->batches.count = kept;
}

static unsigned *number_of(struct batcher *self, const struct step *step) {
    return map_get(&self->numbers,
                   say(&self->tuning->arena, "%s\n%s", self->target->folder, step->source));
}

/* A source has one batch in all the targets of a folder. Returns false if none has one yet. */
static bool take_known_batches(struct batcher *self, const step_list *sources) {
    struct map known = MAP_OF(step_list);
    VECTOR_FOR_EACH (step, sources) {
        unsigned number = *number_of(self, *step);
        step_list *batch = number ? map_get_bytes(&known, &number, sizeof number) : NULL;
        if (batch)
            VECTOR_PUSH(batch, *step);
    }
    VECTOR_FOR_EACH (batch, &known.values)
        VECTOR_PUSH(&self->batches, *(step_list *)*batch);
    map_free(&known);
    return self->batches.count > 0;
}

/* Returns whether some batches have passed. */
static bool check_in_rounds(struct batcher *self, struct trial *trial, bool is_fixed) {
    self->has_split = false;
    for (int round = 1; self->batches.count; round++) {
        trial_next_round(trial);
        VECTOR_FOR_EACH (batch, &self->batches)
            add_batch(self, trial, batch);
        if (!trial_check(trial) || !trial->objections.count)
            return !self->tuning->runner->stop;
        note(self, trial->objections.items[0]);
        if (is_fixed)
            return false;
        (round < MOST_ROUNDS ? split : drop_failed)(self, trial);
    }
    return false;
}

static void choose(struct batcher *self, struct trial *trial, struct candidate *candidate,
                   const compile_group *group) {
    struct arena *arena = &self->tuning->arena;
    struct build_change *change = candidate->change = arena_allocate(arena, sizeof *change);
    *change = (struct build_change){CHANGE_BATCH, .language = group->items[0].step->language};
    VECTOR_PUSH(&change->targets, group->items[0].target);
    VECTOR_FOR_EACH (steps, &self->batches) {
        unsigned known = *number_of(self, steps->items[0]);
        struct unity_batch batch = {known ? known : ++self->batch_count, {0}};
        VECTOR_FOR_EACH (step, steps) {
            VECTOR_PUSH(&batch.sources, (*step)->source);
            VECTOR_PUSH(&candidate->steps,
                        plan_maker(&self->first->recorded.plan, (*step)->output));
            *number_of(self, *step) = batch.number;
        }
        VECTOR_PUSH(&change->batches, batch);
    }
    candidate->status = FIX_CHOSEN;
    candidate->subject = say(arena, "Compile the sources of %s in batches", self->target->name);
    candidate->reason =
        say(arena, "%zu of its %zu sources become %zu unit%s%s", candidate->steps.count,
            self->target->compiles.count, self->batches.count, plural(self->batches.count),
            self->objection.reason ? say(arena, ". Some are kept apart: %s", self->objection.reason)
                                   : "");
    self->tuning->extra_proof_ns += trial->proof_ns;
    trial_accept(trial);
}

static step_list sources_of(struct batcher *self, const compile_group *group) {
    step_list sources = {0};
    VECTOR_FOR_EACH (member, group) {
        if (!map_find(&self->first->files.generated, member->step->source))
            VECTOR_PUSH(&sources, member->step);
    }
    return sources;
}

static const char *refusal_of(struct batcher *self, const step_list *sources) {
    const struct build_system *system = self->first->files.system;
    const char *refusal = groups_refusal(self->tuning, self->target);
    if (system->batching == BATCHES_NONE)
        return say(&self->tuning->arena,
                   "with %s you would have to write the batches into its rules yourself",
                   system->name);
    if (!refusal && system->batching == BATCHES_WHOLE_TARGETS &&
        sources->count < self->target->compiles.count)
        return say(&self->tuning->arena,
                   "%s batches whole targets, and this one's sources are not all alike",
                   system->name);
    return refusal ? refusal : self->target->batch_refusal;
}

static void try_group(struct batcher *self, const compile_group *group, double predicted_ns) {
    struct tuning *tuning = self->tuning;
    self->target = group->items[0].target;
    self->objection = (struct objection){0};
    step_list sources = sources_of(self, group);
    struct candidate *candidate =
        candidate_open(tuning, FIX_UNITY, self->target->name, predicted_ns);
    candidate->reason = refusal_of(self, &sources);
    /* Its sources are compiled to be compared, now and again after the real build. */
    if (!candidate->reason &&
        candidate_begin(tuning, candidate, 3.5 * cost_of(&sources) - 3 * predicted_ns)) {
        struct trial trial = trial_begin(tuning, self->first);
        bool is_whole = self->first->files.system->batching == BATCHES_WHOLE_TARGETS;
        bool is_fixed = is_whole || take_known_batches(self, &sources);
        step_list willing = is_fixed ? (step_list){0} : free_to_join(self, &trial, &sources);
        arrange(self, is_whole ? &sources : &willing, &self->batches);
        free(willing.items);
        if (check_in_rounds(self, &trial, is_fixed)) {
            double least_ns = 0;
            VECTOR_FOR_EACH (batch, &self->batches)
                least_ns += LEAST_SHARE * cost_of(batch);
            if (trial_time(&trial, candidate) &&
                trial_judge(&trial, candidate,
                            fmax(least_ns, SLIGHTEST_FIX * tuning_build_ns(tuning))))
                choose(self, &trial, candidate, group);
        } else if (!tuning->runner->stop) {
            note(self, (struct objection){.reason = "its sources are too large to share a unit"});
            candidate_reject(tuning, candidate, self->objection);
        }
        trial_end(&trial);
    }
    free_batches(&self->batches);
    free(sources.items);
}

struct prospect {
    const compile_group *group;
    double predicted_ns;
};

static int most_predicted_first(const void *left, const void *right) {
    return COMPARE(((const struct prospect *)right)->predicted_ns,
                   ((const struct prospect *)left)->predicted_ns);
}

void search_batches(struct tuning *tuning) {
    struct configuration *first = tuning_first(tuning);
    const struct plan *plan = &first->sides[SIDE_BASE].plan;
    double longest_ns = 0;
    VECTOR_FOR_EACH (step, &plan->steps)
        longest_ns = fmax(longest_ns, (*step)->cpu_ns);
    /* If the build comes to half, each core still has a unit. */
    struct batcher self = {
        tuning, first,
        fmax(1.5 * longest_ns, plan_cpu_ns(plan) / 2 / fmax(first->recorded.build.cores, 1)),
        MAP_OF(unsigned), .batch_count = 0};
    struct map groups = groups_find(tuning, false);
    VECTOR(struct prospect) order = {0};
    VECTOR_FOR_EACH (item, &groups.values) {
        const compile_group *group = *item;
        step_list sources = sources_of(&self, group);
        double predicted_ns = arrange(&self, &sources, NULL);
        /* A batch gets its target's flags, which are those of most of its sources. */
        if (2 * group->count > group->items[0].target->compiles.count &&
            predicted_ns >=
                fmax(SLIGHTEST_FIX * tuning_build_ns(tuning), LEAST_SHARE * cost_of(&sources) / 2))
            VECTOR_PUSH(&order, (struct prospect){group, predicted_ns});
        free(sources.items);
    }
    VECTOR_SORT(&order, most_predicted_first);
    VECTOR_FOR_EACH (prospect, &order)
        try_group(&self, prospect->group, prospect->predicted_ns);
    free(order.items);
    groups_free(&groups);
    map_free(&self.numbers);
}
