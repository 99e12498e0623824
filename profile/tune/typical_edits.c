#include "profile/tune/typical_edits.h"

#include "profile/compare/noise.h"
#include "profile/prove/edit_cost.h"
#include "profile/util/files.h"
#include "profile/util/history.h"
#include "profile/util/source_text.h"
#include "profile/util/spawn.h"

#define BLANKS " \t\r\n"

typedef VECTOR(size_t) offset_list;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* `#[cfg(test)] mod tests {`, and not a module that has a file of its own. */
static bool opens_tests(const char *at) {
    static const char mark[] = "#[cfg(test)]";
    if (!starts_with(at, mark))
        return false;
    at += strlen(mark);
    at += strspn(at, BLANKS);
    return (starts_with(at, "mod ") || starts_with(at, "pub mod ")) && at[strcspn(at, ";{")] == '{';
}

/* Where each function's body begins. Tests come last by custom, and are seldom in the build. An
 * inner attribute must stay first in its body. */
static offset_list find_bodies(const char *text) {
    offset_list bodies = {0};
    bool is_in_signature = false;
    int depth = 0;
    for (const char *at = text ? text : "", *end; *at; at = end) {
        end = source_token_end(at, DIALECT_RUST);
        const char *next = end + strspn(end, BLANKS);
        if (opens_tests(at))
            break;
        if (end - at == 2 && starts_with(at, "fn") && source_is_letter(*next)) {
            is_in_signature = true;
            depth = 0;
        }
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (is_in_signature && !depth && *at == '{' && !starts_with(next, "#!") &&
            !starts_with(next, "//!"))
            VECTOR_PUSH(&bodies, (size_t)(end - text));
        is_in_signature &= depth || (*at != '{' && *at != ';');
    }
    return bodies;
}

struct choice {
    const char *path;
    unsigned commits;
    size_t size;
};

static int likeliest_first(const void *left, const void *right) {
    const struct choice *a = left;
    const struct choice *b = right;
    int order = COMPARE(b->commits, a->commits);
    order = order ? order : COMPARE(b->size, a->size);
    return order ? order : strcmp(a->path, b->path);
}

static struct choice consider(struct project *project, struct view *view, const char *path) {
    AUTO_FREE char *text =
        MATCHES(path, "*.rs") && view_has(view, path) && edit_costs_is_by_hand(project, path)
            ? files_read(view_file(view, path), NULL)
            : NULL;
    offset_list bodies = find_bodies(text);
    const unsigned *commits = map_find(&project->history, path);
    free(bodies.items);
    return (struct choice){path, commits ? *commits : 0, text && bodies.count ? strlen(text) : 0};
}

typical_edit_list typical_edits_choose(struct project *project, const struct plan *plan,
                                       struct view *view, size_t count) {
    if (!project->history.value_size)
        history_read(project->top, &project->history);
    VECTOR(struct choice) choices = {0};
    struct map seen = MAP_OF(bool);
    VECTOR_FOR_EACH (step, &plan->steps) {
        const struct build_unit *unit = (*step)->unit;
        if ((*step)->kind != STEP_CRATE || !build_unit_is_crate(unit) || unit->is_dependency ||
            strcmp(unit->crate_kind, CRATE_BUILD_SCRIPT) == 0)
            continue;
        VECTOR_FOR_EACH (path, &(*step)->reads) {
            struct choice choice =
                map_find(&seen, *path) ? (struct choice){0} : consider(project, view, *path);
            map_get(&seen, *path);
            if (choice.size)
                VECTOR_PUSH(&choices, choice);
        }
    }
    VECTOR_SORT(&choices, likeliest_first);
    while (choices.count > 1 && choices.items[0].commits &&
           !choices.items[choices.count - 1].commits)
        choices.count--;
    typical_edit_list edits = {0};
    for (size_t i = 0; choices.count && i < count; i++) {
        const struct choice *choice = &choices.items[i % choices.count];
        VECTOR_PUSH(&edits, (struct typical_edit){choice->path, choice->commits, {0}});
    }
    free(choices.items);
    map_free(&seen);
    return edits;
}

/* The first goes in the middle of its file, and the others above and below that by turns. The
 * statement is code in any edition, without `std`, and in a `const fn`. The caller frees it. */
static char *with_edit(const char *text, size_t index) {
    static const double places[TYPICAL_EDIT_COUNT] = {0.5, 0.3, 0.7, 0.1, 0.9};
    offset_list bodies = find_bodies(text);
    size_t at =
        bodies.count
            ? bodies.items[(size_t)(places[index % TYPICAL_EDIT_COUNT] * (double)bodies.count)]
            : 0;
    free(bodies.items);
    return at ? text_format("%.*s\nlet _ = %zu_u64.count_ones();%s", (int)at, text, strlen(text),
                            text + at)
              : NULL;
}

/* A recording adds the same to both sides, and so would shrink the share that is saved. */
static bool build_unrecorded(struct experiment *experiment, const command_list *commands,
                             double ns[2]) {
    task_list tasks = {0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (command, commands) {
            struct task task = {&experiment->sides[side]->view, command->folder, .group = 1,
                                .shared_cores = spawn_core_count()};
            words_add_count(&task.words, command->words.items, command->words.count);
            VECTOR_PUSH(&tasks, task);
        }
    }
    bool is_built = runner_run(experiment->runner, tasks.items, tasks.count);
    VECTOR_FOR_EACH (task, &tasks) {
        is_built &= task->has_succeeded;
        ns[task->view == &experiment->sides[SIDE_NEW]->view] += task->cpu_ns;
    }
    free(tasks.items);
    return is_built;
}

static bool write_both(struct experiment *experiment, const char *path, const char *text) {
    return view_write(&experiment->sides[SIDE_BASE]->view, path, text, strlen(text)) &&
           view_write(&experiment->sides[SIDE_NEW]->view, path, text, strlen(text));
}

static double weight_of(const struct typical_edit *edit) {
    return edit->commits ? edit->commits : 1;
}

static double all_weights(const typical_edit_list *edits) {
    double sum = 0;
    VECTOR_FOR_EACH (edit, edits)
        sum += weight_of(edit);
    return fmax(sum, 1);
}

static bool build_recorded(struct experiment *experiment, const command_list *commands,
                           struct typical_edit *edit, struct map *savings) {
    bool is_built = real_build_run(experiment, commands);
    experiment->failure = (struct failure){0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW && is_built; side++) {
        const struct recorded *built = experiment->sides[side]->built;
        edit->ns[side] = (double)built->build.cpu_ns;
        VECTOR_FOR_EACH (step, &built->plan.steps)
            *(double *)map_get(savings, (*step)->key) +=
                (side == SIDE_BASE ? 1 : -1) * weight_of(edit) * (*step)->cpu_ns;
    }
    return is_built;
}

bool typical_edits_time(typical_edit_list *edits, struct experiment *experiment,
                        const command_list *commands, struct map *savings) {
    size_t kept = 0;
    for (size_t i = 0; i < edits->count && !experiment->runner->stop; i++) {
        struct typical_edit edit = edits->items[i];
        AUTO_FREE char *old =
            files_read(view_file(&experiment->sides[SIDE_BASE]->view, edit.path), NULL);
        AUTO_FREE char *text = old ? with_edit(old, i) : NULL;
        if (!text || !write_both(experiment, edit.path, text))
            continue;
        if (savings ? build_recorded(experiment, commands, &edit, savings)
                    : build_unrecorded(experiment, commands, edit.ns))
            edits->items[kept++] = edit;
        else if (write_both(experiment, edit.path, old))
            build_unrecorded(experiment, commands, (double[2]){0});
    }
    edits->count = experiment->runner->stop ? 0 : kept;
    for (size_t i = 0; savings && i < savings->values.count; i++)
        *(double *)savings->values.items[i] /= all_weights(edits);
    return edits->count > 0;
}

double typical_edits_mean(const typical_edit_list *edits, enum side side) {
    double sum_ns = 0;
    VECTOR_FOR_EACH (edit, edits)
        sum_ns += weight_of(edit) * edit->ns[side];
    return sum_ns / all_weights(edits);
}

double typical_edits_margin(const typical_edit_list *edits) {
    double deviation_ns = 0;
    VECTOR_FOR_EACH (edit, edits)
        deviation_ns =
            hypot(deviation_ns, weight_of(edit) * NOISE_SIDE_BY_SIDE * edit->ns[SIDE_BASE]);
    return noise_deviations(INFINITY) * deviation_ns / all_weights(edits);
}
