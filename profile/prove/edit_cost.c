#include "profile/prove/edit_cost.h"

#include "profile/util/history.h"
#include <math.h>

/* The steps that read or take each file. */
static struct map find_users(const struct plan *plan) {
    struct map users = MAP_OF(step_list);
    VECTOR_FOR_EACH (item, &plan->steps) {
        struct step *step = *item;
        const word_list lists[] = {
            step->reads, step->inputs, {&step->precompiled, step->precompiled != NULL, 0}};
        for (size_t i = 0; i < COUNT_OF(lists) && step->kind != STEP_CRATE; i++) {
            VECTOR_FOR_EACH (path, &lists[i]) {
                step_list *list = map_get(&users, *path);
                VECTOR_PUSH(list, step);
            }
        }
    }
    return users;
}

static void follow(const struct map *users, struct map *seen, struct edit_cost *cost,
                   enum side side) {
    word_list paths = {0};
    VECTOR_PUSH(&paths, cost->path);
    while (paths.count) {
        const step_list *steps = map_find(users, paths.items[--paths.count]);
        for (size_t i = 0; steps && i < steps->count; i++) {
            const struct step *step = steps->items[i];
            const struct edit_cost **mark = map_get_bytes(seen, &step, sizeof(void *));
            if (*mark == cost)
                continue;
            *mark = cost;
            cost->ns[side] += step->cpu_ns;
            cost->units[side] += step->kind == STEP_COMPILE;
            VECTOR_PUSH(&paths, step->output);
        }
    }
    free(paths.items);
}

bool edit_costs_is_by_hand(const struct project *project, const char *path) {
    return project->tracked.values.count
               ? map_find(&project->tracked, path) != NULL
               : path_is_below(project->top, path) &&
                     !project_build_folder(plan_path(path, ".."), project->top);
}

static double weight_of(const struct edit_cost *cost) {
    return fabs(cost->ns[SIDE_NEW] - cost->ns[SIDE_BASE]) * (1 + cost->commits);
}

static int weightiest_first(const void *left, const void *right) {
    return COMPARE(weight_of(right), weight_of(left));
}

struct edit_costs edit_costs_compare(struct project *project, const struct plan *const plans[2]) {
    struct edit_costs costs = {0};
    if (!project->history.value_size)
        history_read(project->top, &project->history);
    struct map users[] = {find_users(plans[SIDE_BASE]), find_users(plans[SIDE_NEW])};
    VECTOR_FOR_EACH (item, &users[SIDE_BASE].values) {
        const char *path = map_key(&users[SIDE_BASE], *item);
        const unsigned *commits = map_find(&project->history, path);
        if (!plan_maker(plans[SIDE_BASE], plan_path("", path)) &&
            edit_costs_is_by_hand(project, path))
            VECTOR_PUSH(&costs.files, (struct edit_cost){plan_path("", path),
                                                         commits ? *commits : 0, .units = {0}});
    }
    VECTOR_FOR_EACH (cost, &costs.files)
        costs.has_history |= cost->commits > 0;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        struct map seen = MAP_OF(const struct edit_cost *);
        double weights = 0;
        VECTOR_FOR_EACH (cost, &costs.files) {
            double weight = costs.has_history ? cost->commits : 1;
            follow(&users[side], &seen, cost, side);
            costs.mean_ns[side] += weight * cost->ns[side];
            weights += weight;
        }
        costs.mean_ns[side] /= fmax(weights, 1);
        VECTOR_FOR_EACH (list, &users[side].values)
            free(((step_list *)*list)->items);
        map_free(&seen);
        map_free(&users[side]);
    }
    VECTOR_SORT(&costs.files, weightiest_first);
    return costs;
}
