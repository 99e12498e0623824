/* Precompiled headers, each shared by all the targets whose flags allow it. */
#include "profile/tune/commands.h"
#include "profile/tune/header_choice.h"
#include "profile/tune/trial.h"
#include "profile/util/quantities.h"

#define MOST_OWNERS 12
#define MOST_TRIALS_OF_GROUP 3
#define FIRST_FEW 2

struct group {
    compile_list compiles;
    bool with_own; /* The user's headers have not been in the way. */
    unsigned trials;
    struct header_choice best;
};

static const struct source *leader_of(const struct compile *compile) {
    return compile->members.items[0];
}

/* In CMake a target that shares another's header comes to depend on that one, which must not
 * already depend on it. What a target depends on is linked or archived before it. */
static bool may_share(const struct tune *tune, const struct target *owner,
                      const struct target *user) {
    if (user->precompiled || (user != owner && user->is_meson))
        return false;
    return user == owner || !tune->cmake_folder ||
           (owner->consumer && user->consumer &&
            user->consumer->start_epoch_ns > owner->consumer->start_epoch_ns);
}

static bool has_target(const compile_list *compiles, const struct target *target) {
    VECTOR_FOR_EACH (compile, compiles) {
        if (leader_of(*compile)->target == target && !(*compile)->objection)
            return true;
    }
    return false;
}

static int earliest_target_first(const void *left, const void *right) {
    const struct source *a = leader_of(*(struct compile *const *)left);
    const struct source *b = leader_of(*(struct compile *const *)right);
    int order = COMPARE(a->target->consumer ? a->target->consumer->start_epoch_ns : 0,
                        b->target->consumer ? b->target->consumer->start_epoch_ns : 0);
    return order ? order : strcmp(a->path, b->path);
}

static void choose_best(struct header_facts *facts, struct group *group) {
    header_choice_free(&group->best);
    for (size_t i = 0, owners = 0; i < group->compiles.count && owners < MOST_OWNERS; i++) {
        const struct source *owner = leader_of(group->compiles.items[i]);
        if (owner->target->precompiled ||
            (i && leader_of(group->compiles.items[i - 1])->target == owner->target))
            continue;
        owners++;
        compile_list sharers = {0};
        VECTOR_FOR_EACH (compile, &group->compiles) {
            if (may_share(facts->tune, owner->target, leader_of(*compile)->target))
                VECTOR_PUSH(&sharers, *compile);
        }
        struct header_choice choice = header_choice_make(facts, &sharers, owner, group->with_own);
        free(sharers.items);
        bool is_better = choice.predicted_ns > group->best.predicted_ns &&
                         has_target(&choice.users, owner->target);
        header_choice_free(is_better ? &group->best : &choice);
        group->best = is_better ? choice : group->best;
    }
}

static bool is_among(const compile_list *users, const struct source *source) {
    VECTOR_FOR_EACH (user, users) {
        if (!(*user)->objection && leader_of(*user) == leader_of(source->compile))
            return true;
    }
    return false;
}

/* CMake keeps a source from a precompiled header in all targets at once, and Meson not at all.
 * Returns whether it had to object. */
static bool object_to_exception(struct tune *tune, const compile_list *users,
                                const struct source *skipped) {
    bool has_objected = false;
    VECTOR_FOR_EACH (other, &tune->sources) {
        bool is_twin = tune->cmake_folder && (*other)->compile->members.count == 1 &&
                       skipped->compile->members.count == 1 &&
                       strcmp((*other)->path, skipped->path) == 0;
        bool is_with_target =
            (is_twin && (*other)->compile->precompiled) || skipped->target->is_meson;
        for (size_t i = 0; (is_twin || is_with_target) && i < users->count; i++) {
            struct compile *user = users->items[i];
            if (!user->objection && (is_with_target ? leader_of(user)->target == skipped->target
                                                    : leader_of(user) == *other)) {
                user->objection = SAY("%s must do without it", QUOTE(skipped->unit->name));
                has_objected = true;
            }
        }
    }
    return has_objected;
}

static void object_to_exceptions(struct tune *tune, const compile_list *users) {
    for (bool has_objected = true; has_objected;) {
        has_objected = false;
        VECTOR_FOR_EACH (source, &tune->sources) {
            if (!(*source)->compile->precompiled &&
                ((*source)->target->precompiled || has_target(users, (*source)->target)) &&
                !is_among(users, *source))
                has_objected |= object_to_exception(tune, users, *source);
        }
    }
}

static const char *first_objection(struct tune *tune, const compile_list *users) {
    VECTOR_FOR_EACH (user, users) {
        if ((*user)->objection)
            return SAY("with %s, %s", QUOTE(leader_of(*user)->unit->name), (*user)->objection);
    }
    return NULL;
}

/* Returns why it cannot be made, or NULL. */
static const char *make(struct tune *tune, struct precompiled *precompiled, enum purpose purpose) {
    struct run run = {.command = oldcmd_precompile(tune, precompiled, purpose)};
    replayer_run(&tune->runner, &run, 1);
    precompiled->cost_ns = run.cpu_ns;
    return run.has_succeeded ? NULL
                             : SAY("it does not compile: %s", replayer_error(&tune->runner, &run));
}

/* A header that is wrong for the first few is most likely wrong for all. Returns the objection. */
static const char *check(struct tune *tune, struct precompiled *precompiled,
                         const compile_list *users) {
    const char *objection = make(tune, precompiled, PURPOSE_CHECK);
    size_t few = users->count < FIRST_FEW ? users->count : FIRST_FEW;
    compile_list parts[] = {{users->items + users->count - few, few, 0},
                            {users->items, users->count - few, 0}};
    if (objection || !trial_check(tune, &parts[0]) ||
        (parts[0].items[0]->objection && parts[0].items[few - 1]->objection))
        return objection ? objection : first_objection(tune, &parts[0]);
    trial_check(tune, &parts[1]);
    object_to_exceptions(tune, users);
    return has_target(users, precompiled->owner->target) ? make(tune, precompiled, PURPOSE_BUILD)
                                                         : first_objection(tune, users);
}

static void keep(struct tune *tune, struct tried_fix *fix, struct precompiled *precompiled,
                 const compile_list *users) {
    trial_accept(tune, fix, users);
    VECTOR_PUSH(&tune->precompileds, precompiled);
    precompiled->number = (unsigned)tune->precompileds.count;
    size_t count = 0;
    size_t targets = 0;
    VECTOR_FOR_EACH (user, users) {
        if ((*user)->objection)
            continue;
        count++;
        targets += !leader_of(*user)->target->precompiled;
        leader_of(*user)->target->precompiled = precompiled;
    }
    const char *objection = first_objection(tune, users);
    fix->reason = SAY("%zu units in %zu target%s share it, and it takes %s to make%s%s", count,
                      targets, plural(targets), quantity_time((uint64_t)precompiled->cost_ns).text,
                      objection ? ". Some do without: " : "", objection ? objection : "");
}

/* As many of its users as the budget can prove, from the owner's on. */
static compile_list affordable_users(struct tune *tune, struct header_choice *choice,
                                     struct precompiled *precompiled, double *cost_ns) {
    double before_ns = 0;
    VECTOR_FOR_EACH (user, &choice->users)
        before_ns += (*user)->cost_ns;
    double gain = (choice->predicted_ns + choice->making_ns) / before_ns;
    compile_list users = {0};
    *cost_ns = 2 * choice->making_ns;
    choice->predicted_ns = -choice->making_ns;
    VECTOR_FOR_EACH (user, &choice->users) {
        double more_ns = trial_cost(&(*user)->members, gain < 1 ? 1 - gain : 0);
        if (*cost_ns + more_ns >= replayer_room(&tune->runner) && choice->predicted_ns > 0)
            break;
        *cost_ns += more_ns;
        choice->predicted_ns += gain * (*user)->cost_ns;
        VECTOR_PUSH(&users, trial_copy(tune, *user))->precompiled = precompiled;
    }
    return users;
}

static enum fix_status try_choice(struct tune *tune, struct header_choice *choice) {
    struct precompiled *precompiled = NEW(tune, struct precompiled);
    precompiled->owner = choice->owner;
    VECTOR_FOR_EACH (header, &choice->headers)
        VECTOR_PUSH(&precompiled->headers, *header);
    const char *first = choice->headers.items[0];
    size_t more = choice->headers.count - 1;
    double cost_ns;
    compile_list users = affordable_users(tune, choice, precompiled, &cost_ns);
    struct tried_fix *fix =
        trial_open(tune, FIX_PCH,
                   SAY("%s%s, from %s", first[0] == '<' ? first : path_last(first),
                       more ? SAY(" and %zu more header%s", more, plural(more)) : "",
                       choice->owner->target->name),
                   choice->predicted_ns);
    /* CMake and Meson give it to all of a target's sources. */
    fix->reason =
        tune->cmake_folder || choice->owner->target->is_meson ? tune->if_incomplete : NULL;
    bool has_begun = !fix->reason && trial_begin(tune, fix, cost_ns);
    const char *objection = has_begun ? check(tune, precompiled, &users) : NULL;
    if (objection) {
        trial_reject(tune, fix, objection);
    } else if (has_begun && !tune->runner.stop && trial_time(tune, fix, &users, precompiled) &&
               fix->status == FIX_VERIFIED) {
        object_to_exceptions(tune, &users);
        if (has_target(&users, choice->owner->target))
            keep(tune, fix, precompiled, &users);
        else
            trial_reject(tune, fix, first_objection(tune, &users));
    }
    free(users.items);
    return fix->status;
}

static struct group *best_group(const struct tune *tune, const struct map *groups) {
    struct group *best = NULL;
    VECTOR_FOR_EACH (item, &groups->values) {
        struct group *group = *item;
        if (group->best.predicted_ns >
            (best ? best->best.predicted_ns : SLIGHTEST_FIX * (double)tune->build.cpu_ns))
            best = group;
    }
    return best;
}

void try_precompiling(struct tune *tune) {
    struct header_facts facts;
    header_facts_init(&facts, tune);
    struct map groups = MAP_OF(struct group);
    compile_list compiles = sources_compiles(tune);
    VECTOR_SORT(&compiles, earliest_target_first);
    VECTOR_FOR_EACH (compile, &compiles) {
        struct group *group = map_get(&groups, oldcmd_key(tune, leader_of(*compile), true));
        group->with_own = true;
        VECTOR_PUSH(&group->compiles, *compile);
    }
    VECTOR_FOR_EACH (group, &groups.values)
        choose_best(&facts, *group);
    for (struct group *group; (group = best_group(tune, &groups));) {
        /* A target has one precompiled header, and may have got it from another group. */
        double predicted_ns = group->best.predicted_ns;
        choose_best(&facts, group);
        if (group->best.predicted_ns < predicted_ns)
            continue;
        enum fix_status status = try_choice(tune, &group->best);
        bool has_more =
            status == FIX_VERIFIED || (status == FIX_REJECTED && group->best.has_own_headers);
        group->with_own &= status == FIX_VERIFIED;
        if (has_more && ++group->trials < MOST_TRIALS_OF_GROUP)
            choose_best(&facts, group);
        else
            header_choice_free(&group->best);
    }
    VECTOR_FOR_EACH (item, &groups.values) {
        header_choice_free(&((struct group *)*item)->best);
        free(((struct group *)*item)->compiles.items);
    }
    map_free(&groups);
    free(compiles.items);
    header_facts_free(&facts);
}
