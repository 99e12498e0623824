#include "profile/tune/rebuilding.h"

#include "include/tool_names.h"
#include "profile/prove/linked.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include <unistd.h>

/* A file's time has the steps of the kernel's clock, and an edit must be later than the build. */
#define CLOCK_STEP_US 20000

static struct recorded *build(struct rebuilding *self, struct view *view, const char **errors) {
    struct recorded *built = arena_allocate(&self->experiment->arena, sizeof *built);
    *errors = real_build_run_in(self->experiment->runner, view, &self->building, built);
    return built;
}

static struct map keys_of(const struct plan *plan) {
    struct map keys = MAP_OF(bool);
    VECTOR_FOR_EACH (step, &plan->steps)
        map_get(&keys, (*step)->key);
    return keys;
}

/* A program must be one that has been compared, unless all that differs has been made again. */
static const struct step *find_mixed_link(struct rebuilding *self, struct view *view,
                                          const struct plan *rerun) {
    struct map keys = keys_of(rerun);
    bool has_rerun_all = true;
    VECTOR_FOR_EACH (pair, &self->experiment->pairs) {
        const struct step *step = pair->sides[SIDE_NEW];
        has_rerun_all &= !step || step->kind == STEP_CRATE || map_find(&keys, step->key);
    }
    map_free(&keys);
    for (size_t i = 0; !has_rerun_all && i < self->experiment->pairs.count; i++) {
        struct step *const *links = self->experiment->pairs.items[i].sides;
        bool is_known = !links[SIDE_NEW] || links[SIDE_NEW]->kind != STEP_LINK ||
                        !links[SIDE_NEW]->made[LEVEL_REAL];
        for (enum side side = SIDE_BASE; side <= SIDE_NEW && !is_known; side++)
            is_known = links[side] && links[side]->made[LEVEL_REAL] &&
                       linked_are_identical(links[side]->made[LEVEL_REAL],
                                            view_file(view, links[side]->output));
        if (!is_known)
            return links[SIDE_NEW];
    }
    return NULL;
}

static bool is_users(const struct rebuilding *self, const char *path) {
    return path_is_below(self->project->top, path) &&
           !project_build_folder(plan_path(path, ".."), self->project->top) &&
           files_exist(path, "");
}

static size_t count_readers(const struct plan *plan, const char *path) {
    size_t count = 0;
    VECTOR_FOR_EACH (step, &plan->steps)
        count += step_reads(plan, *step, path);
    return count;
}

/* A source of the cheapest compile that has changed; and a header that it has precompiled, or else
 * the one of its headers that fewest read. */
static word_list choose_edits(const struct rebuilding *self) {
    const struct plan *plan = &self->experiment->sides[SIDE_NEW]->plan;
    const struct step *cheapest = NULL;
    VECTOR_FOR_EACH (pair, &self->experiment->pairs) {
        const struct step *step = pair->sides[SIDE_NEW];
        if (step && step->kind == STEP_COMPILE && !step_precompiles(step) &&
            (!cheapest || step->cpu_ns < cheapest->cpu_ns))
            cheapest = step;
    }
    const char *chosen[2] = {0};
    size_t fewest = SIZE_MAX;
    const struct step *readers[] = {cheapest,
                                    cheapest ? plan_maker(plan, cheapest->precompiled) : NULL};
    for (size_t i = 0; i < COUNT_OF(readers) && readers[i]; i++) {
        VECTOR_FOR_EACH (path, &readers[i]->reads) {
            size_t count = !is_users(self, *path) ? SIZE_MAX : i ? 0 : count_readers(plan, *path);
            if (!MATCHES(*path, HEADER_NAMES))
                chosen[0] = count < SIZE_MAX ? *path : chosen[0];
            else if (count < fewest)
                chosen[1] = *path;
            fewest = chosen[1] == *path ? count : fewest;
        }
    }
    word_list paths = {0};
    for (size_t i = 0; i < COUNT_OF(chosen); i++) {
        if (chosen[i])
            VECTOR_PUSH(&paths, chosen[i]);
    }
    return paths;
}

/* The sources of the units that read an edited file, and that the build has not compiled again. */
static struct map find_stale(struct rebuilding *self, enum side side, struct view *view,
                             const word_list *edited, const char **errors) {
    const struct plan *plan = &self->experiment->sides[side]->built->plan;
    /* The comparison has taken some of its objects. */
    if (side == SIDE_BASE)
        build(self, view, errors);
    usleep(CLOCK_STEP_US);
    VECTOR_FOR_EACH (path, edited)
        project_touch(view, *path);
    struct map keys = keys_of(&build(self, view, errors)->plan);
    struct map stale = MAP_OF(bool);
    VECTOR_FOR_EACH (step, &plan->steps) {
        bool is_stale = false;
        VECTOR_FOR_EACH (path, edited)
            is_stale |= step_reads(plan, *step, *path) && !map_find(&keys, (*step)->key);
        for (size_t i = 0; is_stale && i < (*step)->reads.count; i++) {
            if (is_users(self, (*step)->reads.items[i]) &&
                !MATCHES((*step)->reads.items[i], HEADER_NAMES))
                map_get(&stale, (*step)->reads.items[i]);
        }
    }
    map_free(&keys);
    return stale;
}

/* The plain build may itself not know what its units read. */
static struct objection check_edits(struct rebuilding *self, struct view *view) {
    struct arena *arena = &self->experiment->arena;
    word_list edited = choose_edits(self);
    const char *errors = NULL;
    struct map stale =
        edited.count ? find_stale(self, SIDE_NEW, view, &edited, &errors) : MAP_OF(bool);
    struct objection objection =
        errors ? objection_to_errors(arena, "after an edit the build fails", errors)
               : (struct objection){0};
    struct map plain = stale.values.count && !errors
                           ? find_stale(self, SIDE_BASE, &self->experiment->sides[SIDE_BASE]->view,
                                        &edited, &errors)
                           : MAP_OF(bool);
    for (size_t i = 0; !errors && !objection.reason && i < stale.values.count; i++) {
        const char *source = map_key(&stale, stale.values.items[i]);
        bool did_read = false;
        const struct plan *plan = &self->experiment->sides[SIDE_BASE]->plan;
        VECTOR_FOR_EACH (step, &plan->steps) {
            VECTOR_FOR_EACH (path, &edited)
                did_read |= (*step)->source && strcmp((*step)->source, source) == 0 &&
                            step_reads(plan, *step, *path);
        }
        if (did_read && !map_find(&plain, source))
            objection.reason =
                say(arena, "after an edit to %s, the build would no longer compile %s again",
                    quote(arena, path_last(edited.items[edited.count - 1])),
                    quote(arena, path_last(source)));
    }
    map_free(&stale);
    map_free(&plain);
    free(edited.items);
    return objection;
}

void rebuilding_keep_built(struct rebuilding *self) {
    project_copy(self->project, self->experiment->runner, &self->built, COPY_AS_BUILT,
                 self->experiment->sides[SIDE_BASE]);
}

struct objection rebuilding_check(struct rebuilding *self) {
    struct runner *runner = self->experiment->runner;
    struct arena *arena = &self->experiment->arena;
    struct view *view = &self->built.view;
    runner->announce("checking them in a built folder, and after an edit");

    usleep(CLOCK_STEP_US);
    const char *errors = real_build_run_in(runner, view, &self->applying, NULL);
    const struct recorded *built = errors ? NULL : build(self, view, &errors);
    const struct step *link =
        errors || runner->stop ? NULL : find_mixed_link(self, view, &built->plan);
    struct objection objection =
        errors ? objection_to_errors(arena, "in a folder that is built already, the build fails",
                                     errors)
        : link ? (struct objection){link, .reason = say(arena,
                                                        "in a folder that is built already, %s "
                                                        "comes out otherwise than from clean",
                                                        quote(arena, link->name))}
        : runner->stop ? (struct objection){0}
                       : check_edits(self, view);

    return objection;
}
