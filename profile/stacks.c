#include "profile/stacks.h"

#include "profile/toolchain.h"
#include "profile/totals.h"

static struct path_node *tool_node(struct stacks *stacks, const char *tool) {
    return must(path_tree_child(&stacks->tree, NULL, tool[0] ? tool : "?", CATEGORY_COMPILER));
}

void stacks_add_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct stacks *stacks = context;
    struct path_node *tool =
        stacks->content == PATH_TREE_ALL ? tool_node(stacks, summary->tool) : NULL;
    if (!path_tree_add_unit(&stacks->tree, tool, unit, stacks->content))
        memory_exhausted();
    AUTO_FREE uint64_t *busy_ns = must(totals_busy_times(unit));
    for (size_t i = 0; tool && i < unit->node_count; i++) {
        if (unit->nodes[i].parent == NO_INDEX)
            tool->total_ns += busy_ns[i];
    }
    if (tool && unit->closed && summary->cpu_ns > unit->cpu_ns)
        tool->total_ns += summary->cpu_ns - unit->cpu_ns;
}

void stacks_add_processes(struct stacks *stacks, const struct build *build) {
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        if (stacks->content == PATH_TREE_ALL && !(process->unit && process->unit->file))
            tool_node(stacks, toolchain_tool_name(process))->total_ns += process->cpu_ns;
    }
}
