/* Unity batches: several sources of one target as one unit, which reads their headers once. */
#include "profile/tune/commands.h"
#include "profile/tune/constants.h"
#include "profile/tune/sameness.h"
#include "profile/tune/trial.h"
#include "profile/util/demangle.h"
#include "profile/util/quantities.h"
#include "profile/util/shell.h"

#include <math.h>

/* An edit to one source compiles its whole batch again. */
#define MOST_MEMBERS 16
#define MOST_ROUNDS 3

struct group {
    source_list sources;
    double cost_ns;
    double predicted_ns;
};

struct batch {
    struct compile *compile;
    struct map spent; /* The names that its members have. */
    struct union_of_prints prints;
    double cost_ns;
};
typedef VECTOR(struct batch) batch_list;

struct attempt {
    struct tune *tune;
    double largest_ns; /* Of a batch. */
    const char *first_objection;
};

/* What the source would add to the batch. */
static double cost_in(const struct batch *batch, const struct source *source) {
    const struct build_unit *unit = source->unit;
    double cost_ns = source->compile->cost_ns;
    double scale = cost_ns / (double)(unit->cpu_ns + 1);
    if (batch->compile->members.count)
        cost_ns -= scale * (double)time_less(unit->cpu_ns, unit->scoped_ns + unit->assembler_ns);
    VECTOR_FOR_EACH (spending, &source->spendings)
        cost_ns -= map_find_bytes(&batch->spent, &spending->what, sizeof(void *))
                       ? scale * spending->ns
                       : 0;
    return fmax(cost_ns, 0);
}

static void note(struct attempt *self, const struct source *source, const char *objection) {
    struct tune *tune = self->tune;
    if (!self->first_objection)
        self->first_objection = SAY("with %s, %s", QUOTE(source->unit->name), objection);
}

static bool join(struct attempt *self, struct batch *batch, struct source *source, size_t most) {
    struct tune *tune = self->tune;
    double cost_ns = cost_in(batch, source);
    size_t count = batch->compile->members.count;
    if (count == most || (count && batch->cost_ns + cost_ns > self->largest_ns))
        return false;
    const char *clash = source->plain ? sameness_join(&batch->prints, source->plain) : NULL;
    if (clash) {
        AUTO_FREE char *name = demangle(clash);
        note(self, source, SAY("%s would stand for two things", QUOTE(name)));
        return false;
    }
    batch->cost_ns += cost_ns;
    VECTOR_PUSH(&batch->compile->members, source);
    VECTOR_FOR_EACH (spending, &source->spendings)
        map_get_bytes(&batch->spent, &spending->what, sizeof(void *));
    return true;
}

/* Adds the batches of two or more to `compiles`, if that is not NULL. Returns what they would save.
 */
static double arrange(struct attempt *self, const source_list *sources, compile_list *compiles) {
    size_t fewest = (sources->count + MOST_MEMBERS - 1) / MOST_MEMBERS;
    size_t most = fewest ? (sources->count + fewest - 1) / fewest : 0;
    batch_list batches = {0};
    double saved_ns = 0;
    VECTOR_FOR_EACH (source, sources) {
        size_t i = 0;
        while (i < batches.count && !join(self, &batches.items[i], *source, most))
            i++;
        if (i == batches.count) {
            VECTOR_PUSH(&batches, (struct batch){.compile = NEW(self->tune, struct compile)});
            batches.items[i].compile->tree = self->tune->tree;
            join(self, &batches.items[i], *source, most);
        }
        saved_ns += (*source)->compile->cost_ns;
    }
    VECTOR_FOR_EACH (batch, &batches) {
        saved_ns -= batch->cost_ns;
        if (compiles && batch->compile->members.count > 1)
            VECTOR_PUSH(compiles, batch->compile);
        else
            free(batch->compile->members.items);
        map_free(&batch->spent);
        map_free(&batch->prints.prints);
    }
    free(batches.items);
    return saved_ns;
}

/* A link takes from an archive only the objects that it needs, and would now get their whole
 * batches. */
static const char *why_it_stays_apart(struct tune *tune, const struct source *source) {
    if (!source->target->is_archived)
        return NULL;
    VECTOR_FOR_EACH (print, &source->plain->prints) {
        if (print->kind == PRINT_STRONG && strcmp(print->name, "main") == 0)
            return "a program would get its `main`";
    }
    VECTOR_FOR_EACH (other, &tune->sources) {
        if (!(*other)->target->is_archived && strcmp((*other)->path, source->path) == 0 &&
            !string_list_has(&(*other)->target->consumer->invocation.words, "-shared"))
            return "a program that compiles it too would have it twice";
    }
    AUTO_FREE char *called =
        source->plain->start_up_call ? demangle(source->plain->start_up_call) : NULL;
    return called ? SAY("a program that does not link it now would call %s as it starts",
                        QUOTE(called))
                  : NULL;
}

/* The members that are not to blame try again together, and so do those that are. */
static void split(struct attempt *self, const struct compile *batch, source_list *blamed,
                  compile_list *next) {
    size_t count = batch->members.count;
    const bool *is_to_blame = batch->is_to_blame;
    /* Nothing in the batch comes before its first member. */
    bool has_culprit = is_to_blame && memchr(is_to_blame + 1, true, count - 1);
    source_list rest = {0};
    for (size_t i = 0; i < count; i++) {
        bool goes = has_culprit                     ? i > 0 && is_to_blame[i]
                    : is_to_blame && is_to_blame[0] ? i == 0
                                                    : i >= count / 2;
        if (goes)
            note(self, batch->members.items[i], batch->objection);
        VECTOR_PUSH(goes ? blamed : &rest, batch->members.items[i]);
    }
    arrange(self, &rest, next);
    free(rest.items);
}

/* Returns the batches that passed. */
static compile_list check_in_rounds(struct attempt *self, const source_list *sources) {
    compile_list passed = {0};
    compile_list open = {0};
    arrange(self, sources, &open);
    for (int round = 0; round < MOST_ROUNDS && open.count && trial_check(self->tune, &open);
         round++) {
        compile_list next = {0};
        source_list blamed = {0};
        VECTOR_FOR_EACH (batch, &open) {
            if ((*batch)->objection)
                split(self, *batch, &blamed, &next);
            else
                VECTOR_PUSH(&passed, *batch);
        }
        arrange(self, &blamed, &next);
        free(blamed.items);
        free(open.items);
        open = next;
    }
    free(open.items);
    return passed;
}

static void try_group(struct attempt *self, const struct group *group) {
    struct tune *tune = self->tune;
    struct tried_fix *fix =
        trial_open(tune, FIX_UNITY, group->sources.items[0]->target->name, group->predicted_ns);
    if (!trial_begin(tune, fix,
                     trial_cost(&group->sources, 1 - group->predicted_ns / group->cost_ns)) ||
        !trial_learn(tune, &group->sources))
        return;
    self->first_objection = NULL;
    source_list free_to_join = {0};
    VECTOR_FOR_EACH (source, &group->sources) {
        const char *why =
            (*source)->plain ? why_it_stays_apart(tune, *source) : "it cannot be replayed";
        if (why)
            note(self, *source, why);
        else
            VECTOR_PUSH(&free_to_join, *source);
    }
    constants_find(tune, &free_to_join);
    compile_list batches = check_in_rounds(self, &free_to_join);
    free(free_to_join.items);
    if (!batches.count)
        trial_reject(tune, fix,
                     self->first_objection ? self->first_objection
                                           : "its sources are too large to share a unit");
    else if (!tune->runner.stop && trial_time(tune, fix, &batches, NULL) &&
             fix->status == FIX_VERIFIED) {
        trial_accept(tune, fix, &batches);
        size_t members = 0;
        unsigned first = tune->batch_count;
        VECTOR_FOR_EACH (batch, &batches) {
            (*batch)->number = (*batch)->objection ? 0 : ++tune->batch_count;
            members += (*batch)->objection ? 0 : (*batch)->members.count;
        }
        unsigned count = tune->batch_count - first;
        fix->reason =
            SAY("%zu of its %zu sources become %u unit%s%s%s", members, group->sources.count, count,
                plural(count), self->first_objection ? ". Some are kept apart: " : "",
                self->first_objection ? self->first_objection : "");
    }
    free(batches.items);
}

static int most_predicted_first(const void *left, const void *right) {
    return COMPARE((*(struct group *const *)right)->predicted_ns,
                   (*(struct group *const *)left)->predicted_ns);
}

/* CMake gives a batch its target's flags, which are those of most of its sources. */
static bool has_usual_flags(const struct map *groups, const struct group *group) {
    const struct source *own = group->sources.items[0];
    VECTOR_FOR_EACH (item, &groups->values) {
        const struct group *other = *item;
        if (other != group && other->sources.items[0]->target == own->target &&
            other->sources.items[0]->is_cxx == own->is_cxx &&
            other->sources.count >= group->sources.count)
            return false;
    }
    return true;
}

void try_unity(struct tune *tune) {
    struct map groups = MAP_OF(struct group);
    double longest_ns = 0;
    VECTOR_FOR_EACH (item, &tune->sources) {
        struct source *source = *item;
        longest_ns = fmax(longest_ns, source->compile->cost_ns);
        if (source->left_out || MATCHES(source->path, "*[\"\n]*", "*/Unity/unity_*"))
            continue;
        struct group *group =
            map_get(&groups, SAY("%p%s", (void *)source->target, oldcmd_key(tune, source, false)));
        VECTOR_PUSH(&group->sources, source);
        group->cost_ns += source->compile->cost_ns;
    }
    /* If the build comes to half, each core still has a unit. */
    struct attempt self = {
        tune, fmax(2 * longest_ns, (double)tune->build.cpu_ns / 2 / fmax(tune->build.cores, 1)),
        NULL};
    VECTOR(struct group *) order = {0};
    VECTOR_FOR_EACH (item, &groups.values) {
        struct group *group = *item;
        group->predicted_ns = arrange(&self, &group->sources, NULL);
        if (group->predicted_ns >=
                fmax(SLIGHTEST_FIX * (double)tune->build.cpu_ns, group->cost_ns / 8) &&
            (!tune->cmake_folder || has_usual_flags(&groups, group)))
            VECTOR_PUSH(&order, group);
    }
    VECTOR_SORT(&order, most_predicted_first);
    VECTOR_FOR_EACH (group, &order)
        try_group(&self, *group);
    VECTOR_FOR_EACH (group, &groups.values)
        free(((struct group *)*group)->sources.items);
    free(order.items);
    map_free(&groups);
}
