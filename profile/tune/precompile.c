/* Precompiled headers, each shared by all the targets whose flags allow it. */
#include "profile/replay/commands.h"
#include "profile/tune/groups.h"
#include "profile/tune/header_choice.h"
#include "profile/tune/searches.h"
#include "profile/tune/trial.h"
#include "profile/util/quantities.h"
#include <math.h>

#define MOST_OWNERS 12
#define MOST_ROUNDS 4
/* The user's own headers make edits dearer, so they must add this share to the saving. */
#define WORTH_OF_OWN 0.15

struct proposal {
    struct build_change change;
    struct header_choice choice;
    step_list steps; /* The users, as they now are. */
    bool with_own;
};

struct precompiler {
    struct tuning *tuning;
    struct configuration *first;
    struct map done; /* The targets that have been tried, by their addresses. */
    struct map
        left_out[2]; /* Steps that must do without, likewise: with the user's headers, or not. */
};

static bool has(const struct map *set, const void *thing) {
    return map_find_bytes(set, &thing, sizeof thing) != NULL;
}

static void add(struct map *set, const void *thing) {
    map_get_bytes(set, &thing, sizeof thing);
}

static struct map all_that_it_needs(struct target *target) {
    struct map needed = MAP_OF(bool);
    target_list open = {0};
    VECTOR_PUSH(&open, target);
    for (size_t i = 0; i < open.count; i++) {
        VECTOR_FOR_EACH (need, &open.items[i]->needs) {
            if (!has(&needed, *need))
                add(&needed, VECTOR_PUSH(&open, *need));
        }
    }
    free(open.items);
    return needed;
}

/* A compiler takes a precompiled header only before all else. */
static bool can_take_header(const struct target *target, const char *language, bool is_shared) {
    VECTOR_FOR_EACH (step, &target->compiles) {
        bool is_of_language = (*step)->language && strcmp((*step)->language, language) == 0;
        if ((*step)->precompiled || step_precompiles(*step) ||
            invocation_has(&(*step)->invocation, ARGUMENT_FORCED_INCLUDE) ||
            (is_shared && !is_of_language))
            return false;
    }
    return true;
}

static void proposal_free(struct proposal *proposal) {
    free(proposal->change.targets.items);
    free(proposal->change.users.items);
    free(proposal->steps.items);
    header_choice_free(&proposal->choice);
    *proposal = (struct proposal){0};
}

/* Returns how many of the group, from `first` on, are of its target. They are added if most of the
 * target's compiles can be, or where it cannot pick, all. */
static size_t add_users(struct precompiler *self, struct proposal *proposal,
                        const compile_group *group, size_t first, bool is_allowed) {
    struct target *target = group->items[first].target;
    size_t count = 0;
    size_t willing = 0;
    size_t all = 0;
    for (; first + count < group->count && group->items[first + count].target == target; count++)
        willing += !has(&self->left_out[proposal->with_own], group->items[first + count].step);
    VECTOR_FOR_EACH (step, &target->compiles)
        all += (*step)->language && strcmp((*step)->language, proposal->change.language) == 0;
    if (!is_allowed || !willing || has(&self->done, target) ||
        (self->first->files.system->picks_users ? 2 * count <= all : willing < all))
        return count;
    for (const struct member_compile *at = group->items + first; at < group->items + first + count;
         at++) {
        if (has(&self->left_out[proposal->with_own], at->step))
            continue;
        VECTOR_PUSH(&proposal->change.users, at->recorded);
        VECTOR_PUSH(&proposal->steps, at->step);
    }
    VECTOR_PUSH(&proposal->change.targets, target);
    return count;
}

/* A target that shares another's header comes to depend on that one, which must not depend on it.
 */
static struct proposal propose_for(struct precompiler *self, const compile_group *group,
                                   size_t owner_at, bool with_own) {
    struct target *owner = group->items[owner_at].target;
    const char *language = group->items[0].step->language;
    struct proposal proposal = {{CHANGE_PRECOMPILE, .language = language}, .with_own = with_own};
    struct map needed = all_that_it_needs(owner);
    add_users(self, &proposal, group, owner_at, can_take_header(owner, language, false));
    for (size_t at = 0; proposal.steps.count && at < group->count;) {
        const struct target *target = group->items[at].target;
        at += add_users(self, &proposal, group, at,
                        target != owner && !has(&needed, target) && !target->refusal &&
                            can_take_header(target, language, true));
    }
    map_free(&needed);
    if (proposal.steps.count)
        proposal.choice = header_choice_make(self->tuning, &proposal.steps, owner, with_own);
    proposal.change.headers = proposal.choice.headers;
    return proposal;
}

static double worth_of(const struct proposal *proposal) {
    return proposal->choice.predicted_ns /
           (proposal->choice.own_files.count ? 1 + WORTH_OF_OWN : 1);
}

static int earliest_first(const void *left, const void *right) {
    return COMPARE((*(const struct member_compile *const *)left)->recorded->start_epoch_ns,
                   (*(const struct member_compile *const *)right)->recorded->start_epoch_ns);
}

/* The likeliest owners are the targets that were built first. */
static struct proposal propose(struct precompiler *self, const compile_group *group) {
    VECTOR(const struct member_compile *) owners = {0};
    VECTOR_FOR_EACH (member, group) {
        if ((member == group->items || member[-1].target != member->target) &&
            !has(&self->done, member->target))
            VECTOR_PUSH(&owners, member);
    }
    VECTOR_SORT(&owners, earliest_first);
    struct proposal best = {0};
    for (size_t i = 0; i < owners.count && i < MOST_OWNERS; i++) {
        for (int with_own = 0; with_own < (self->tuning->is_for_edits ? 1 : 2); with_own++) {
            struct proposal proposal =
                propose_for(self, group, (size_t)(owners.items[i] - group->items), with_own);
            bool is_better = worth_of(&proposal) > worth_of(&best);
            proposal_free(is_better ? &best : &proposal);
            best = is_better ? proposal : best;
        }
    }
    free(owners.items);
    return best;
}

static void add_steps(struct trial *trial, const struct proposal *proposal) {
    struct build_files *files = &trial->configuration->files;
    struct arena *arena = &trial->tuning->arena;
    const struct step *owner = proposal->steps.items[0];
    const char *header = files->system->header_path(files, &proposal->change);
    const char *spelt = files->system->lists_users ? path_below(owner->folder, header) : header;
    const char *text = build_change_includes(files, &proposal->change);
    const char *instantiating = files->system->instantiates && step_is_by_clang(owner)
                                    ? "-fpch-instantiate-templates"
                                    : NULL;
    struct step model = *owner;
    model.source = header;
    model.name = path_below(files->folder, header);
    model.key = model.output = plan_path("", say(arena, "%s.gch", header));
    model.cpu_ns = proposal->choice.making_ns;
    model.reads = (word_list){0};
    VECTOR_PUSH(&model.reads, header);
    words_add_count(&model.reads, proposal->choice.own_files.items,
                    proposal->choice.own_files.count);
    word_list words = commands_flags(owner);
    words_add(&words, LIST("-x", say(arena, "%s-header", owner->language), "-c", spelt, "-o",
                           model.output, instantiating));
    trial_write(trial, header, text);
    trial_add(trial, &model, words, text, NULL);
    VECTOR_FOR_EACH (step, &proposal->steps)
        trial_add_flags(trial, *step, LIST("-Winvalid-pch", "-include", spelt), text)->precompiled =
            model.output;
}

/* A source that is added later gets its target's header. If that has silently changed one source,
 * it might change the next. */
static void leave_out(struct precompiler *self, const struct proposal *proposal,
                      const compile_group *group, const struct objection *objection) {
    const struct target *target = NULL;
    VECTOR_FOR_EACH (member, group)
        target = member->step == objection->step ? member->target : target;
    bool is_for_target = !objection->is_error && !self->first->files.system->lists_users;
    VECTOR_FOR_EACH (member, group) {
        if (objection->step && member->step != objection->step &&
            !(is_for_target && member->target == target))
            continue;
        add(&self->left_out[true], member->step);
        if (!proposal->choice.own_files.count)
            add(&self->left_out[false], member->step);
    }
}

static void describe(struct tuning *tuning, struct candidate *candidate,
                     const struct proposal *proposal) {
    const struct build_change *change = &proposal->change;
    const char *first = change->headers.items[0];
    size_t more = change->headers.count - 1;
    size_t others = change->targets.count - 1;
    const char *headers =
        say(&tuning->arena, "%s%s", first[0] == '<' ? first : path_last(first),
            more ? say(&tuning->arena, " and %zu more header%s", more, plural(more)) : "");
    const char *targets =
        say(&tuning->arena, "%s%s", change->targets.items[0]->name,
            others ? say(&tuning->arena, " and %zu more target%s", others, plural(others)) : "");
    candidate->name = say(&tuning->arena, "%s, for %s", headers, targets);
    candidate->subject = tuning_first(tuning)->files.system->lists_users
                             ? "Precompile common headers"
                             : say(&tuning->arena, "Precompile common headers for %s", targets);
    candidate->predicted_ns = proposal->choice.predicted_ns;
}

/* ccache takes no precompiled header unless it is told to ignore `__DATE__` and `__TIME__`. */
static const char *refusal_of(struct tuning *tuning, const struct proposal *proposal) {
    const char *refusal = groups_refusal(tuning, proposal->change.targets.items[0]);
    VECTOR_FOR_EACH (process, &tuning_first(tuning)->recorded.build.processes) {
        if (!refusal && process_role(*process) == ROLE_CACHE)
            refusal = say(&tuning->arena,
                          "the build goes through %s, which could not %s its compiles with a "
                          "precompiled header",
                          (*process)->tool,
                          (*process)->invocation.tool->is_remote ? "send out" : "cache");
    }
    return refusal;
}

static void choose(struct trial *trial, struct candidate *candidate, struct proposal *proposal,
                   const struct objection *first) {
    struct arena *arena = &trial->tuning->arena;
    candidate->status = FIX_CHOSEN;
    candidate->reason = say(
        arena, "%zu units share it%s%s", proposal->steps.count,
        proposal->choice.own_files.count ? ", and an edit to a header in it compiles them all again"
                                         : "",
        first->reason ? say(arena, ". Some do without: %s", first->reason) : "");
    candidate->change = memcpy(arena_allocate(arena, sizeof proposal->change), &proposal->change,
                               sizeof proposal->change);
    candidate->steps = proposal->change.users;
    for (size_t i = 1; i < proposal->change.targets.count; i++)
        VECTOR_PUSH(&proposal->change.targets.items[i]->needs, proposal->change.targets.items[0]);
    trial->tuning->extra_proof_ns += trial->proof_ns;
    trial_accept(trial);
}

static void try_group(struct precompiler *self, const compile_group *group,
                      struct proposal proposal) {
    struct tuning *tuning = self->tuning;
    struct candidate *candidate = candidate_open(tuning, FIX_PCH, NULL, 0);
    describe(tuning, candidate, &proposal);
    double cost_ns = -proposal.choice.predicted_ns;
    VECTOR_FOR_EACH (step, &proposal.steps)
        cost_ns += 1.3 * (*step)->cpu_ns;
    target_list tried = {0};
    VECTOR_FOR_EACH (target, &proposal.change.targets)
        VECTOR_PUSH(&tried, *target);
    candidate->reason = refusal_of(tuning, &proposal);
    struct trial trial = trial_begin(tuning, self->first);
    struct objection first = {0};
    /* The real builds get cheaper by what it saves. */
    bool goes_on = !candidate->reason &&
                   candidate_begin(tuning, candidate, cost_ns - 2 * proposal.choice.predicted_ns);
    for (int round = 1; goes_on; round++) {
        trial_next_round(&trial);
        add_steps(&trial, &proposal);
        if (!(goes_on = trial_check(&trial)) || !trial.objections.count)
            break;
        first =
            first.reason ? first : objection_with_place(&tuning->arena, trial.objections.items[0]);
        VECTOR_FOR_EACH (objection, &trial.objections)
            leave_out(self, &proposal, group, objection);
        proposal_free(&proposal);
        proposal = propose(self, group);
        if (!(goes_on = round < MOST_ROUNDS && proposal.steps.count &&
                        proposal.choice.predicted_ns >= SLIGHTEST_FIX * tuning_build_ns(tuning)))
            candidate_reject(tuning, candidate, first);
    }
    if (goes_on)
        describe(tuning, candidate, &proposal);
    bool is_chosen = goes_on && trial_time(&trial, candidate) &&
                     trial_judge(&trial, candidate, SLIGHTEST_FIX * tuning_build_ns(tuning));
    if (is_chosen)
        choose(&trial, candidate, &proposal, &first);
    VECTOR_FOR_EACH (target, &tried)
        add(&self->done, *target);
    VECTOR_FOR_EACH (target, &proposal.change.targets)
        add(&self->done, *target);
    if (!is_chosen)
        proposal_free(&proposal);
    free(tried.items);
    trial_end(&trial);
}

void search_precompiling(struct tuning *tuning) {
    struct precompiler self = {
        tuning, tuning_first(tuning), MAP_OF(bool), {MAP_OF(bool), MAP_OF(bool)}};
    struct map groups = groups_find(tuning, true);
    AUTO_FREE double *bounds = xcalloc(groups.values.count + 1, sizeof *bounds);
    for (size_t i = 0; i < groups.values.count; i++)
        bounds[i] = INFINITY;
    /* A group's saving only falls as others are tried, so only the best need be worked out again.
     */
    for (;;) {
        size_t best = 0;
        for (size_t i = 1; i < groups.values.count; i++)
            best = bounds[i] > bounds[best] ? i : best;
        if (bounds[best] <= SLIGHTEST_FIX * tuning_build_ns(tuning))
            break;
        struct proposal proposal = propose(&self, groups.values.items[best]);
        bool is_as_known = proposal.choice.predicted_ns >= bounds[best] && proposal.steps.count;
        bounds[best] = proposal.choice.predicted_ns;
        if (is_as_known)
            try_group(&self, groups.values.items[best], proposal);
        else
            proposal_free(&proposal);
    }
    groups_free(&groups);
    map_free(&self.done);
    map_free(&self.left_out[false]);
    map_free(&self.left_out[true]);
}
