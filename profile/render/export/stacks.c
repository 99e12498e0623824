#include "profile/render/export/stacks.h"

#include "profile/model/totals.h"
#include "profile/read/samples.h"

static struct path_node *tool_node(struct stacks *stacks, const char *tool) {
    const char *dash = stacks->joins_versions ? strrchr(tool, '-') : NULL;
    bool has_version = dash && !dash[1 + strspn(dash + 1, "0123456789.")];
    AUTO_FREE char *name = xstrndup(tool, has_version ? (size_t)(dash - tool) : strlen(tool));
    return must(path_tree_child(&stacks->tree, NULL, name[0] ? name : "?", CATEGORY_COMPILER));
}

static void hang_sample(struct stacks *stacks, struct path_node *place,
                        const struct native_sample *sample, const struct unit_node *node,
                        uint64_t ns) {
    const struct native_function *functions[MOST_SAMPLE_FRAMES];
    size_t count = sample_functions(sample, node, functions);
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *joined =
            stacks->joins_versions ? samples_without_version(functions[i]->name) : NULL;
        place = must(path_tree_child(&stacks->tree, place, joined ? joined : functions[i]->name,
                                     CATEGORY_NATIVE));
        place->total_ns += ns;
    }
}

/* A scope's own time was measured, and its samples only share it out. */
static void hang_samples(struct stacks *stacks, const struct process *process,
                         const struct unit *unit, struct path_node *const *places) {
    AUTO_FREE uint64_t *own_ns = must(totals_self_times(unit));
    AUTO_FREE uint64_t *sampled_ns = xcalloc(unit->node_count + 1, sizeof *sampled_ns);
    VECTOR_FOR_EACH (sample, &process->samples) {
        if (sample_node(sample, unit))
            sampled_ns[sample->node - 1] += sample->cpu_ns;
    }
    VECTOR_FOR_EACH (sample, &process->samples) {
        const struct unit_node *node = sample_node(sample, unit);
        size_t i = sample->node - 1;
        if (node && sampled_ns[i])
            hang_sample(
                stacks, places[i], sample, node,
                (uint64_t)((double)own_ns[i] * (double)sample->cpu_ns / (double)sampled_ns[i]));
    }
}

/* A probe's self time has the scopes that open inside it, so it is cut to fit. */
static void hang_probes(struct stacks *stacks, const struct unit *unit,
                        struct path_node *const *places) {
    AUTO_FREE uint64_t *room_ns = must(totals_self_times(unit));
    ARRAY_FOR_EACH (calls, unit->probe_calls, unit->probe_calls_count) {
        if (calls->node == NO_INDEX)
            continue;
        uint64_t ns = calls->self_ns < room_ns[calls->node] ? calls->self_ns : room_ns[calls->node];
        room_ns[calls->node] -= ns;
        struct path_node *place = places[calls->node];
        const struct unit_probe *path[] = {calls->caller == calls->probe ? NULL : calls->caller,
                                           calls->probe};
        for (size_t i = !path[0]; i < COUNT_OF(path); i++) {
            place = must(path_tree_child(&stacks->tree, place, path[i]->name, CATEGORY_NATIVE));
            place->total_ns += ns;
        }
    }
}

uint64_t stacks_add_inside(struct stacks *stacks, struct path_node *parent,
                           const struct process *process, const struct unit *unit) {
    AUTO_FREE struct path_node **own =
        stacks->places ? NULL : xcalloc(unit->node_count + 1, sizeof(void *));
    struct path_node **places = stacks->places ? stacks->places : own;
    if (!path_tree_add_unit(&stacks->tree, parent, unit, stacks->content, places))
        memory_exhausted();
    if (stacks->content == PATH_TREE_ALL && process->samples.count)
        hang_samples(stacks, process, unit, places);
    else if (stacks->content == PATH_TREE_ALL && unit->probe_calls_count)
        hang_probes(stacks, unit, places);
    uint64_t total_ns = 0;
    for (size_t i = 0; i < unit->node_count; i++)
        total_ns += unit->nodes[i].parent == NO_INDEX ? OWN_TIME(&unit->nodes[i]) : 0;
    return total_ns;
}

void stacks_add_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct stacks *stacks = context;
    struct path_node *tool =
        stacks->content == PATH_TREE_ALL ? tool_node(stacks, summary->tool) : NULL;
    uint64_t total_ns = stacks_add_inside(stacks, tool, unit->process, unit);
    if (tool)
        tool->total_ns += total_ns;
}

void stacks_add_processes(struct stacks *stacks, const struct build *build) {
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        if (stacks->content != PATH_TREE_ALL)
            return;
        bool has_inside = process->unit && process->unit->insides.count &&
                          (process->unit_file_count || process->unit->is_time_trace);
        struct path_node *tool =
            tool_node(stacks, has_inside ? process->unit->tool : process_name(process));
        uint64_t sampled_ns = 0;
        VECTOR_FOR_EACH (sample, &process->samples) {
            if (has_inside && (sample->node || process->unit->is_harvested))
                continue;
            hang_sample(stacks, tool, sample, NULL, sample->cpu_ns);
            sampled_ns += sample->cpu_ns;
        }
        uint64_t rest_ns =
            has_inside
                ? time_less(process->cpu_ns, process->unit->scoped_ns - process->unit->waiting_ns)
                : 0;
        /* A process that was killed may have left no CPU time. */
        if (!has_inside)
            tool->total_ns += process->cpu_ns > sampled_ns ? process->cpu_ns : sampled_ns;
        else if (process == process->unit->insides.items[0].process)
            tool->total_ns += rest_ns > sampled_ns ? rest_ns : sampled_ns;
        else
            tool->total_ns += sampled_ns;
    }
}
