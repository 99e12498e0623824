#include "profile/rewrite/search.h"

#include "profile/rewrite/bodies.h"
#include "profile/rewrite/cascade.h"
#include "profile/rewrite/instances.h"
#include <math.h>
#include <time.h>

/* A commit, and each line of it, must be worth a reviewer's time: a share of the build, or in a
 * large build a time. */
#define LEAST_SHARE 0.003
#define ALWAYS_ENOUGH_NS 500e6
#define NEVER_ENOUGH_NS 5e6
#define LINES_PER_LEAST_SAVING 10
/* A body costs as much as so many lines, since it may also slow the program. */
#define LINES_PER_BODY 8
/* The goal that was not asked for still counts for something. */
#define OTHER_GOAL_WEIGHT 0.2
#define LINE_PREFERENCE 2
#define MOST_CUTS 40
#define MOST_REFUSALS 3
#define REFUSAL_FACTOR 3

/* One line; or all through which a header comes; or all of one file. */
struct candidate {
    struct inclusion *line;
    const struct file *goal;
    const struct file *owner;
    double score;
    size_t accepted_before; /* So many cuts, when that was reckoned. */
    bool is_medley;         /* Its goal is so common that it only gathers lines from all over. */
};

struct search {
    struct codebase *codebase;
    struct choices choices;
    unsigned means;
    double end_ns;
    double least_ns;
    double
        edit_scale; /* Makes a saving of the average edit as large a share as one of the build. */
    inclusion_list removable;
    struct map tried;   /* The sets of lines of this round's wide candidates. */
    struct map brought; /* For each header of those, what it reached when the round began. */
};

static double own_cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static bool has_time(struct search *self) {
    self->choices.is_cut_short |= own_cpu_ns() > self->end_ns || runner_interruption();
    return !self->choices.is_cut_short;
}

const char *search_kind(const struct cut *cut) {
    return cut->instance         ? "extern"
           : cut->moved.count    ? "outline"
           : cut->declared.count ? "forward"
                                 : "include";
}

static bool is_wanted(const struct search *self, const char *kind) {
    return !self->codebase->request->only || strcmp(self->codebase->request->only, kind) == 0;
}

static double score_of_figures(const struct search *self, double saving_ns, double edit_saving_ns,
                               size_t lines) {
    double edit_ns = edit_saving_ns * self->edit_scale;
    double gain_ns = self->codebase->request->is_for_edits
                         ? edit_ns + OTHER_GOAL_WEIGHT * saving_ns
                         : saving_ns + OTHER_GOAL_WEIGHT * edit_ns;
    return gain_ns / (1 + OTHER_GOAL_WEIGHT) -
           (double)lines * self->least_ns / LINES_PER_LEAST_SAVING;
}

static size_t price_of(const struct cut *cut) {
    return cut->removed.count + cut->added.count + cut->declared.count +
           LINES_PER_BODY * cut->moved.count;
}

/* What an installed header hands on may be part of its interface. Unless edits are the goal, only
 * a saving of the build justifies taking that away. */
static bool counts_for_edits(const struct search *self, const struct inclusion *line) {
    return !line->from->is_installed || self->codebase->request->is_for_edits;
}

static double score_of(const struct search *self, const struct cut *cut) {
    bool counts = true;
    VECTOR_FOR_EACH (line, &cut->removed)
        counts &= counts_for_edits(self, *line) ||
                  (*line)->saving_ns >= self->least_ns / LINES_PER_LEAST_SAVING;
    return score_of_figures(self, cut->saving_ns, counts ? cut->edit_saving_ns : 0, price_of(cut));
}

static double try_cut(struct search *self, struct cut *cut) {
    double score =
        cut->removed.count && cascade_apply(self->codebase, cut, self->means | MAY_BE_ROUGH)
            ? score_of(self, cut)
            : -INFINITY;
    if (cut->removed.count == 1)
        cut->removed.items[0]->price = price_of(cut);
    cascade_undo(cut);
    return score;
}

static const uint8_t *brought_by(struct search *self, const struct file *header) {
    uint8_t *reaches = map_find_bytes(&self->brought, &header->index, sizeof header->index);
    if (!reaches) {
        reaches = map_get_bytes(&self->brought, &header->index, sizeof header->index);
        codebase_reach(self->codebase, header, reaches);
    }
    return reaches;
}

static struct inclusion *take_out(inclusion_list *lines, size_t index) {
    struct inclusion *line = lines->items[index];
    memmove(lines->items + index, lines->items + index + 1,
            (--lines->count - index) * sizeof(void *));
    return line;
}

/* Each line can go by itself, so a failure means that they were the only ways to something. The
 * line that stays is the one in the file nearest to that which needs it. */
static bool give_up_line(struct search *self, struct cut *cut) {
    const struct need *need = cut->failure;
    size_t best = cut->removed.count;
    for (size_t i = 0; need && i < cut->removed.count; i++) {
        const struct inclusion *line = cut->removed.items[i];
        const uint8_t *brought = brought_by(self, line->to);
        if ((need->home_reach ? brought[need->home->index] : need_reach(need, brought)) &&
            (!need->reach || brought_by(self, need->file)[line->from->index]) &&
            (best == cut->removed.count ||
             line->from->order > cut->removed.items[best]->from->order))
            best = i;
    }
    return best < cut->removed.count && take_out(&cut->removed, best);
}

static inclusion_list lines_of(struct search *self, const struct candidate *candidate) {
    inclusion_list lines = {0};
    VECTOR_FOR_EACH (item, &self->removable) {
        struct inclusion *line = *item;
        if (!line->removed_by &&
            (candidate->goal ? brought_by(self, line->to)[candidate->goal->index] > REACH_SKIPPED
                             : line == candidate->line || line->from == candidate->owner))
            VECTOR_PUSH(&lines, line);
    }
    return lines;
}

/* Lines that stay together bring back no more than each would alone, so all that do not pay can
 * stay at once. */
static bool keep_paying_lines(const struct search *self, struct cut *cut) {
    size_t kept = 0;
    size_t count = cut->removed.count;
    VECTOR_FOR_EACH (line, &cut->removed) {
        cut->removed.items[kept] = *line;
        kept += score_of_figures(self, (*line)->saving_ns,
                                 counts_for_edits(self, *line) ? (*line)->edit_saving_ns : 0,
                                 (*line)->price) > 0;
    }
    return (cut->removed.count = kept) < count;
}

/* Free the cut's removed lines. */
static double make_cut(struct search *self, const struct candidate *candidate, struct cut *cut) {
    *cut = (struct cut){.removed = lines_of(self, candidate), .goal = candidate->goal};
    for (size_t i = cut->removed.count; i-- > 0;) {
        if (!cascade_may_remove(self->codebase, cut->removed.items[i], self->means))
            take_out(&cut->removed, i);
    }
    for (;;) {
        double score = try_cut(self, cut);
        if (cut->removed.count < 2)
            return score;
        if (!has_time(self))
            return -INFINITY;
        /* Only a whole cut tells what each line is worth. */
        if (isinf(score) ? !give_up_line(self, cut) : !keep_paying_lines(self, cut))
            return score;
    }
}

/* An earlier cut is needed if this one breaks a file, or saves less than half, without it. */
static void find_needs(struct search *self, struct choice *choice) {
    const size_t count = self->choices.accepted.count;
    struct choice *all = self->choices.accepted.items;
    double whole_ns;
    cascade_holds(self->codebase, choice->cut, &whole_ns);
    for (size_t i = count; i-- > 0;) {
        all[i].cut->is_off = true;
        for (size_t later = i + 1; later < count; later++) {
            VECTOR_FOR_EACH (need, &all[later].needs)
                all[later].cut->is_off |= all[*need].cut->is_off;
        }
        double saving_ns;
        if (!cascade_holds(self->codebase, choice->cut, &saving_ns) ||
            (saving_ns < whole_ns / 2 && whole_ns > choice->cut->saving_ns / 2))
            VECTOR_PUSH(&choice->needs, i);
        for (size_t later = i; later < count; later++)
            all[later].cut->is_off = false;
    }
}

/* Takes over the cut's lists. */
static void offer(struct search *self, const struct cut *draft) {
    struct cut *cut = arena_allocate(&self->codebase->arena, sizeof *cut);
    *cut = *draft;
    if (!cascade_apply(self->codebase, cut, self->means) || score_of(self, cut) < self->least_ns ||
        !is_wanted(self, search_kind(cut)) || self->choices.accepted.count >= MOST_CUTS) {
        cascade_undo(cut);
        free(cut->removed.items);
        return;
    }
    struct choice choice = {cut, {0}};
    cascade_accept(self->codebase, cut);
    find_needs(self, &choice);
    VECTOR_PUSH(&self->choices.accepted, choice);
}

typedef VECTOR(struct candidate) candidate_list;

static void add_wide_candidate(struct search *self, candidate_list *candidates,
                               struct candidate candidate) {
    inclusion_list lines = lines_of(self, &candidate);
    bool *is_tried = lines.count > 1
                         ? map_get_bytes(&self->tried, lines.items, lines.count * sizeof(void *))
                         : NULL;
    free(lines.items);
    if (!is_tried || *is_tried || !has_time(self))
        return;
    *is_tried = true;
    struct cut cut;
    candidate.score = make_cut(self, &candidate, &cut);
    candidate.accepted_before = self->choices.accepted.count;
    candidate.is_medley = candidate.goal && cut.units_without_goal * 2 < cut.freed_units;
    if (cut.removed.count > 1)
        VECTOR_PUSH(candidates, candidate);
    free(cut.removed.items);
}

static candidate_list find_candidates(struct search *self) {
    struct codebase *codebase = self->codebase;
    candidate_list candidates = {0};
    self->removable.count = 0;
    map_free(&self->tried);
    self->tried = MAP_OF(bool);
    map_free(&self->brought);
    self->brought = (struct map){.value_size = codebase->files.count};
    VECTOR_FOR_EACH (file, &codebase->files) {
        for (size_t i = 0; i < (*file)->includes.count && has_time(self); i++) {
            struct inclusion *line = (*file)->includes.items[i];
            struct cut cut = {.removed = {&line, 1, 1}};
            double score =
                cascade_may_remove(codebase, line, self->means) ? try_cut(self, &cut) : -INFINITY;
            if (isinf(score))
                continue;
            VECTOR_PUSH(&self->removable, line);
            VECTOR_PUSH(&candidates,
                        (struct candidate){line, .score = score,
                                           .accepted_before = self->choices.accepted.count});
        }
    }
    VECTOR_FOR_EACH (item, &codebase->files) {
        const struct file *goal = *item;
        bool is_named = goal->is_standard;
        VECTOR_FOR_EACH (line, &goal->includers)
            is_named |= (*line)->from->is_editable;
        if (is_named && goal->units.count)
            add_wide_candidate(self, &candidates, (struct candidate){.goal = goal});
        if (goal->is_editable && goal->units.count)
            add_wide_candidate(self, &candidates, (struct candidate){.owner = goal});
    }
    return candidates;
}

/* A line saves more for its size than a wide cut, and is easier to review and to prove. A medley
 * comes last, and takes what is too small for a commit of its own. */
static double rank_of(const struct candidate *candidate) {
    return candidate->line        ? LINE_PREFERENCE * candidate->score
           : candidate->is_medley ? -1 / candidate->score
                                  : candidate->score;
}

/* Scores seldom rise as other cuts are made, so only the best is reckoned anew. */
static void cut_includes(struct search *self) {
    candidate_list candidates = find_candidates(self);
    while (self->choices.accepted.count < MOST_CUTS && !runner_interruption()) {
        struct candidate *best = NULL;
        VECTOR_FOR_EACH (candidate, &candidates) {
            if (candidate->score >= self->least_ns && (!best || rank_of(candidate) > rank_of(best)))
                best = candidate;
        }
        if (!best)
            break;
        struct cut cut = {0};
        bool is_current = best->accepted_before == self->choices.accepted.count;
        /* With no time left, single lines are still cheap to settle. */
        best->score = best->line || has_time(self) ? make_cut(self, best, &cut) : -INFINITY;

        best->accepted_before = self->choices.accepted.count;
        if (is_current && best->score >= self->least_ns)
            offer(self, &cut);
        else
            free(cut.removed.items);
        best->score = is_current ? -INFINITY : best->score;
    }
    free(candidates.items);
}

static void move_repeated_bodies(struct search *self) {
    struct codebase *codebase = self->codebase;
    double price_ns = LINES_PER_BODY * self->least_ns / LINES_PER_LEAST_SAVING;
    VECTOR_FOR_EACH (file, &codebase->files) {
        struct cut cut = {0};
        VECTOR_FOR_EACH (item, &(*file)->bodies) {
            struct body *body = *item;
            if (!body->moved_by && body->cost.total_ns - body->cost.most_ns > 2 * price_ns &&
                bodies_destination(codebase, body))
                VECTOR_PUSH(&cut.moved, body);
        }
        if (cut.moved.count)
            offer(self, &cut);
    }
}

static void share_instances(struct search *self) {
    VECTOR_FOR_EACH (item, &self->codebase->instances.values) {
        struct instance *instance = *item;
        struct file *source = instance->cost.total_ns - instance->cost.most_ns > self->least_ns
                                  ? instances_place(self->codebase, instance)
                                  : NULL;
        if (source)
            offer(self, &(struct cut){.instance = instance, .instantiator = source});
    }
}

static int largest_first(const void *left, const void *right) {
    return COMPARE((*(struct cut *const *)right)->saving_ns,
                   (*(struct cut *const *)left)->saving_ns);
}

static void find_refusals(struct search *self) {
    VECTOR_FOR_EACH (file, &self->codebase->files) {
        for (size_t i = 0; i < (*file)->includes.count && has_time(self); i++) {
            struct inclusion **line = arena_allocate(&self->codebase->arena, sizeof(void *));
            *line = (*file)->includes.items[i];
            struct cut cut = {.removed = {line, 1, 1}};
            self->means = 0;
            if (!cascade_may_remove(self->codebase, *line, 0) || !isinf(try_cut(self, &cut)) ||
                !cut.failure || cut.failure->file->is_scanned)
                continue;
            const struct need *failure = cut.failure;
            self->means = MAY_BREAK_UNBUILT;
            if (try_cut(self, &cut) < REFUSAL_FACTOR * self->least_ns)
                continue;
            cut.failure = failure;
            *VECTOR_PUSH(&self->choices.refused,
                         arena_allocate(&self->codebase->arena, sizeof cut)) = cut;
        }
    }
    VECTOR_SORT(&self->choices.refused, largest_first);
    if (self->choices.refused.count > MOST_REFUSALS)
        self->choices.refused.count = MOST_REFUSALS;
}

struct choices search_cuts(struct codebase *self, double budget_ns) {
    struct search search = {
        self, .end_ns = own_cpu_ns() + budget_ns,
        .least_ns = fmax(NEVER_ENOUGH_NS, fmin(ALWAYS_ENOUGH_NS, LEAST_SHARE * self->build_ns))};
    double edit_ns = 0;
    VECTOR_FOR_EACH (unit, &self->units)
        edit_ns += (*unit)->recording ? 0 : (*unit)->now.ns * (*unit)->now.commits;
    search.edit_scale = edit_ns > 0 ? self->build_ns * self->commits / edit_ns : 0;
    search.means = is_wanted(&search, "include") && self->request->only ? 0 : MAY_DECLARE;
    /* What one round removes frees other lines for the next. */
    for (size_t before = SIZE_MAX;
         before != search.choices.accepted.count &&
         (is_wanted(&search, "include") || is_wanted(&search, "forward"));) {
        before = search.choices.accepted.count;
        cut_includes(&search);
    }
    search.means |= MAY_OUTLINE;
    if (is_wanted(&search, "outline")) {
        cut_includes(&search);
        move_repeated_bodies(&search);
    }
    if (is_wanted(&search, "extern"))
        share_instances(&search);
    if (is_wanted(&search, "include"))
        find_refusals(&search);
    free(search.removable.items);
    map_free(&search.brought);
    map_free(&search.tried);
    return search.choices;
}
