/* Tries the edits to sources all at once, and weeds out those that fail by halving on one unit. */
#include "profile/replay/lines.h"
#include "profile/replay/reach.h"
#include "profile/rewrite/rewrite.h"
#include "profile/tune/patches.h"
#include "profile/tune/searches.h"
#include "profile/tune/trial.h"
#include "profile/util/files.h"
#include <math.h>

/* In builds: what reading the sources may take, and what compiling with the edits then takes. */
#define READING_BUILDS 1.2
#define CHECKING_BUILDS 1.3
/* What a short budget keeps for a precompiled header or batches, which save more. */
#define KEPT_BUILDS 1.0

struct rewriting {
    struct tuning *tuning;
    candidate_list all;
    struct change change; /* It has each file that any of them edits. */
    struct trial trial;
};

static bool is_live(const struct candidate *candidate) {
    return candidate->status != FIX_REJECTED;
}

static bool reaches(const struct candidate *candidate, const struct plan *plan,
                    const struct step *step) {
    VECTOR_FOR_EACH (edit, &candidate->edits) {
        if (step->kind == STEP_COMPILE &&
            (step->reads_unknown || step_reads(plan, step, edit->path)))
            return true;
    }
    return false;
}

/* A definition that moves is judged with the source that gets it. */
static bool gets_definition(const struct candidate *candidate, const struct step *step) {
    VECTOR_FOR_EACH (edit, &candidate->edits) {
        if (candidate->kind >= FIX_OUTLINE && edit->path == step->source)
            return true;
    }
    return false;
}

/* Gives that side the files as the first so many that are live leave them. */
static void apply(struct rewriting *self, enum side side, size_t count) {
    struct configuration *configuration = self->trial.configuration;
    edit_list edits = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; is_live(self->all.items[i]) && at < self->all.items[i]->edits.count;
             at++)
            VECTOR_PUSH(&edits, self->all.items[i]->edits.items[at]);
    }
    patches_fill_change(self->tuning, &edits, &self->change);
    free(edits.items);
    struct view *view = &configuration->sides[side].view;
    change_apply(&self->change, SIDE_NEW, self->tuning->runner, view);
    lines_align(&self->change, SIDE_NEW, view,
                (const struct map *[]){&configuration->recorded.spellings, NULL});
    map_free(&configuration->sides[side].precompiled);
}

/* Checks the first so many: in all units, or only in `unit`. */
static bool check(struct rewriting *self, size_t count, const struct step *unit) {
    struct arena *arena = &self->tuning->arena;
    const struct plan *plan = &self->trial.configuration->sides[SIDE_BASE].plan;
    trial_next_round(&self->trial);
    apply(self, SIDE_NEW, count);
    VECTOR_FOR_EACH (step, &plan->steps) {
        uint64_t edits = 0;
        bool is_wanted = !unit || *step == unit || step_precompiles(*step);
        for (size_t i = 0; i < count; i++) {
            const struct candidate *candidate = self->all.items[i];
            if (!is_live(candidate) || !reaches(candidate, plan, *step))
                continue;
            VECTOR_FOR_EACH (edit, &candidate->edits)
                edits += map_hash(edit->text, strlen(edit->text)) * (edit->start + 1) +
                         map_hash(edit->path, strlen(edit->path)) * (edit->end + 1);
            is_wanted |= gets_definition(candidate, *step);
        }
        if (edits && is_wanted)
            trial_add(&self->trial, *step, (word_list){0},
                      say(arena, "%llx", (unsigned long long)edits), &(step_list){step, 1, 0});
    }
    return trial_check(&self->trial);
}

/* The first of them with which the objection arises. */
static struct candidate *find_culprit(struct rewriting *self, struct objection *objection) {
    const struct plan *plan = &self->trial.configuration->sides[SIDE_BASE].plan;
    const struct step *unit = objection->step;
    VECTOR(size_t) suspects = {0};
    for (size_t i = 0; i < self->all.count; i++) {
        if (is_live(self->all.items[i]) && (!unit || reaches(self->all.items[i], plan, unit)))
            VECTOR_PUSH(&suspects, i);
    }
    size_t low = 0;
    size_t high = suspects.count;
    while (high - low > 1 && check(self, suspects.items[(low + high) / 2], unit)) {
        size_t middle = (low + high) / 2;
        *(self->trial.objections.count ? &high : &low) = middle;
        if (self->trial.objections.count)
            *objection = self->trial.objections.items[0];
    }
    struct candidate *culprit = high - low == 1 ? self->all.items[suspects.items[low]] : NULL;
    free(suspects.items);
    return culprit;
}

/* Returns false if it has had to stop. */
static bool weed(struct rewriting *self) {
    struct arena *arena = &self->tuning->arena;
    while (check(self, self->all.count, NULL) && self->trial.objections.count) {
        struct objection objection = self->trial.objections.items[0];
        struct candidate *culprit = find_culprit(self, &objection);
        if (!culprit)
            return false;
        candidate_reject(self->tuning, culprit, objection_with_place(arena, objection));
    }
    return !self->tuning->runner->stop;
}

/* They are timed together. What a unit saves goes to those that reach it, as each was predicted to
 * save. */
static void share_out(struct rewriting *self, const struct candidate *whole) {
    const struct plan *plan = &self->trial.configuration->sides[SIDE_BASE].plan;
    for (int is_counted = 0; is_counted < 2; is_counted++) {
        VECTOR_FOR_EACH (substitution, &self->trial.substitutions) {
            struct step *old = substitution->replaced.items[0];
            double weights = 0;
            VECTOR_FOR_EACH (each, &self->all) {
                if (is_live(*each) && reaches(*each, plan, old) && !is_counted)
                    VECTOR_PUSH(&(*each)->steps, old);
                else if (is_live(*each) && reaches(*each, plan, old))
                    weights += fmax((*each)->predicted_ns, 1) / (double)(*each)->steps.count;
            }
            VECTOR_FOR_EACH (each, &self->all) {
                if (is_counted && is_live(*each) && reaches(*each, plan, old))
                    (*each)->measured_ns += (old->cpu_ns - substitution->step->cpu_ns) *
                                            fmax((*each)->predicted_ns, 1) /
                                            (double)(*each)->steps.count / weights;
            }
        }
    }
    candidate_list live = {0};
    VECTOR_FOR_EACH (each, &self->all) {
        if (is_live(*each))
            VECTOR_PUSH(&live, *each);
    }
    candidates_share_price(&live, whole);
    free(live.items);
}

static void choose(struct rewriting *self) {
    struct tuning *tuning = self->tuning;
    struct configuration *first = self->trial.configuration;
    struct candidate whole = {0};
    if (!self->trial.substitutions.count || !trial_time(&self->trial, &whole))
        return;
    double work = 0;
    VECTOR_FOR_EACH (substitution, &self->trial.substitutions)
        work += (double)substitution->step->work - (double)substitution->replaced.items[0]->work;
    bool gains =
        whole.measured_ns > whole.margin_ns || (work < 0 && whole.measured_ns > -whole.margin_ns);
    share_out(self, &whole);
    VECTOR_FOR_EACH (each, &self->all) {
        if (is_live(*each) && gains)
            (*each)->status = FIX_CHOSEN;
        else if (is_live(*each))
            candidate_reject(tuning, *each,
                             (struct objection){.reason = "the compiler has no less work with it"});
    }
    if (!gains)
        return;
    struct recorded *edited = arena_allocate(&tuning->arena, sizeof *edited);
    edited->folder = view_spell(&first->sides[SIDE_NEW].view, first->recorded.build.directory);
    usage_watch(&tuning->usage, edited, &first->sides[SIDE_NEW].view);
    free(plan_load(edited, self->trial.recording, &first->sides[SIDE_NEW].view, NULL));
    apply(self, SIDE_BASE, self->all.count);
    tuning->extra_proof_ns += self->trial.proof_ns;
    trial_accept(&self->trial);
}

static enum fix_kind kind_named(const char *name) {
    enum fix_kind kind = FIX_INCLUDE;
    while (kind < FIX_EXTERN && strcmp(fix_kind_names[kind], name) != 0)
        kind++;
    return kind;
}

static const char *refusal_of(struct tuning *tuning, const struct rewrite *rewrite) {
    const char *refusal = rewrite->refusal;
    VECTOR_FOR_EACH (edit, &rewrite->edits) {
        if (!refusal && !path_is_below(tuning_first(tuning)->files.top, edit->path))
            refusal =
                say(&tuning->arena, "%s is outside the project", quote(&tuning->arena, edit->path));
    }
    return refusal;
}

static void add_candidates(struct rewriting *self, const rewrite_list *rewrites) {
    struct tuning *tuning = self->tuning;
    struct map by_rewrite = MAP_OF(struct candidate *);
    VECTOR_FOR_EACH (item, rewrites) {
        const struct rewrite *rewrite = *item;
        candidate_list needs = {0};
        bool is_wanted = tuning->is_wanted[kind_named(rewrite->kind)];
        VECTOR_FOR_EACH (need, &rewrite->needs) {
            struct candidate **known = map_find_bytes(&by_rewrite, need, sizeof(void *));
            is_wanted &= known != NULL;
            if (known)
                VECTOR_PUSH(&needs, *known);
        }
        struct candidate *candidate = is_wanted ? candidate_open(tuning, kind_named(rewrite->kind),
                                                                 rewrite->name, rewrite->saving_ns)
                                                : NULL;
        if (!candidate) {
            free(needs.items);
            continue;
        }
        *(struct candidate **)map_get_bytes(&by_rewrite, item, sizeof(void *)) =
            VECTOR_PUSH(&self->all, candidate);
        candidate->subject = rewrite->subject;
        candidate->reason = rewrite->remarks;
        candidate->narrows_installed_header = rewrite->narrows_installed_header;
        candidate->needs = needs;
        VECTOR_FOR_EACH (edit, &rewrite->edits)
            VECTOR_PUSH(&candidate->edits, (struct text_edit){plan_path("", edit->path),
                                                              edit->start, edit->end, edit->text});
        if (refusal_of(tuning, rewrite))
            candidate_reject(tuning, candidate,
                             (struct objection){.reason = refusal_of(tuning, rewrite)});
    }
    map_free(&by_rewrite);
}

static void propose(struct rewriting *self, double budget_ns) {
    struct tuning *tuning = self->tuning;
    struct configuration *first = tuning_first(tuning);
    VECTOR(struct recorded *) recordings = {0};
    VECTOR(struct view *) views = {0};
    VECTOR_FOR_EACH (each, &tuning->configurations) {
        VECTOR_PUSH(&recordings, &(*each)->recorded);
        VECTOR_PUSH(&views, &(*each)->sides[SIDE_BASE].view);
    }
    const char *only = NULL;
    size_t kinds = 0;
    for (enum fix_kind kind = FIX_INCLUDE; kind <= FIX_EXTERN; kind++) {
        only = tuning->is_wanted[kind] ? fix_kind_names[kind] : only;
        kinds += tuning->is_wanted[kind];
    }
    rewrite_list rewrites = {0};
    const char *gap = rewrite_propose(
        &(struct rewrite_request){tuning->runner, budget_ns, &first->project, recordings.items,
                                  recordings.count, &first->sides[SIDE_BASE].view,
                                  kinds == 1 ? only : NULL, tuning->is_for_edits, views.items},
        &rewrites);
    if (gap && !tuning->runner->stop)
        build_warn(&first->recorded.build, NULL, "%s", gap);
    add_candidates(self, &rewrites);
    free(rewrites.items);
    free(recordings.items);
    free(views.items);
}

void search_sources(struct tuning *tuning) {
    double builds_ns = 0;
    VECTOR_FOR_EACH (each, &tuning->configurations)
        builds_ns += plan_cpu_ns(&(*each)->recorded.plan);
    bool has_rivals =
        !tuning->targets_problem && (tuning->is_wanted[FIX_PCH] || tuning->is_wanted[FIX_UNITY]);
    double cost_ns = (READING_BUILDS + CHECKING_BUILDS) * builds_ns +
                     (has_rivals ? KEPT_BUILDS * tuning_build_ns(tuning) : 0);
    if (!tuning_affords(tuning, cost_ns)) {
        candidate_begin(tuning, candidate_open(tuning, FIX_INCLUDE, "edits to the sources", 0),
                        cost_ns);
        return;
    }
    struct rewriting self = {
        tuning, .change = change_begin(tuning->runner, tuning_first(tuning)->files.top)};
    tuning->runner->announce("reading the sources");
    propose(&self, fmax(READING_BUILDS * builds_ns, (runner_room(tuning->runner) - cost_ns) / 8));
    edit_list edits = {0};
    VECTOR_FOR_EACH (each, &self.all) {
        for (size_t i = 0; is_live(*each) && i < (*each)->edits.count; i++)
            VECTOR_PUSH(&edits, (*each)->edits.items[i]);
    }
    self.change.paths = edits_paths(&edits);
    if (edits.count)
        tuning->runner->announce("trying the edits to the sources");
    /* The first comes last, so that what it has made can be timed. */
    bool goes_on = edits.count > 0;
    for (size_t i = tuning->configurations.count; goes_on && i-- > 0;) {
        self.trial = trial_begin(tuning, tuning->configurations.items[i]);
        self.trial.changed = self.change.paths;
        goes_on = weed(&self);
        if (goes_on && i == 0)
            choose(&self);
        if (self.trial.configuration->state != self.trial.hash)
            apply(&self, SIDE_NEW, 0);
        trial_end(&self.trial);
    }
    VECTOR_FOR_EACH (each, &self.all)
        (*each)->reason = (*each)->status == FIX_UNTRIED ? NULL : (*each)->reason;
    free(edits.items);
    free(self.all.items);
}
