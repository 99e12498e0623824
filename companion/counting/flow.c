#include "companion/counting/flow.h"

#include <stdlib.h>

struct node {
    struct flow_block counted;
    size_t index;
    unsigned exit_count;
    unsigned entry_count;
    bool has_other_entry; /* One that is not the only, counted exit of its block. */
    bool has_back_entry;
    bool is_sum_of_exits;
    bool is_its_meeting;
};

struct graph {
    struct node *nodes; /* By address. */
    size_t count;
    void (*add)(void *context, struct count_term term);
    void *context;
};

static int by_block(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const struct node *)left)->counted.block;
    uintptr_t b = (uintptr_t)((const struct node *)right)->counted.block;
    return (a > b) - (a < b);
}

static struct node *node_of(const struct graph *graph, ref block) {
    return bsearch(&(struct node){.counted.block = block}, graph->nodes, graph->count,
                   sizeof *graph->nodes, by_block);
}

static struct node *successor(const struct graph *graph, const struct node *node, unsigned exit) {
    return node_of(graph,
                   llvm_c.GetSuccessor(llvm_c.GetBasicBlockTerminator(node->counted.block), exit));
}

static void note_entries(const struct graph *graph, const struct node *node) {
    for (unsigned i = 0; i < node->exit_count; i++) {
        struct node *next = successor(graph, node, i);
        next->entry_count++;
        next->has_other_entry |= node->exit_count > 1 || node->counted.last == FLOW_UNCOUNTED;
        next->has_back_entry |= node->index >= next->index;
    }
}

/* Where the two ways of `if (a) b;` or `a && b` meet again, if nothing in `b` can leave. */
static const struct node *meeting_of(const struct graph *graph, const struct node *node) {
    for (unsigned i = 0; node->exit_count == 2 && i < 2; i++) {
        const struct node *arm = successor(graph, node, i);
        const struct node *join = successor(graph, node, 1 - i);
        if (arm->entry_count == 1 && arm->exit_count == 1 && successor(graph, arm, 0) == join &&
            arm->counted.first == arm->counted.last && arm->counted.last != FLOW_UNCOUNTED &&
            join->entry_count == 2 && !join->has_back_entry &&
            join->counted.first != FLOW_UNCOUNTED)
            return join;
    }
    return NULL;
}

/* A branch runs as often as its arms together, if nothing else leads to them. A function's calls,
 * counter 0, stay exact even if it crashes. */
static void sum_exits(const struct graph *graph, struct node *node) {
    if (node->exit_count < 2 || node->counted.last == FLOW_UNCOUNTED || node->counted.last == 0)
        return;
    const struct node *join = meeting_of(graph, node);
    /* A crash leaves a sum short, so these must not chain through a whole function. */
    if (join && !join->is_its_meeting) {
        node->is_sum_of_exits = node->is_its_meeting = true;
        graph->add(graph->context, (struct count_term){node->counted.last, join->counted.first});
        return;
    }
    for (unsigned i = 0; i < node->exit_count; i++) {
        const struct node *arm = successor(graph, node, i);
        if (arm->entry_count > 1 || arm->has_back_entry || arm->counted.first == FLOW_UNCOUNTED)
            return;
    }
    node->is_sum_of_exits = true;
    for (unsigned i = 0; i < node->exit_count; i++)
        graph->add(graph->context, (struct count_term){node->counted.last,
                                                       successor(graph, node, i)->counted.first});
}

/* A join runs as often as the blocks that lead only to it. With a back entry it is complete too
 * late to be a source itself. */
static void add_to_join(const struct graph *graph, const struct node *node) {
    const struct node *join = node->exit_count == 1 ? successor(graph, node, 0) : NULL;
    if (!join || join->has_other_entry || join->counted.first == FLOW_UNCOUNTED)
        return;
    bool is_taken = join->is_sum_of_exits || (join->exit_count == 1 && join->has_back_entry);
    if (join->counted.first != join->counted.last || !is_taken)
        graph->add(graph->context, (struct count_term){join->counted.first, node->counted.last});
}

void flow_find_sums(const struct flow_block *blocks, size_t count,
                    void (*add)(void *context, struct count_term term), void *context) {
    struct graph graph = {calloc(count, sizeof *graph.nodes), count, add, context};
    if (!graph.nodes)
        return;
    for (size_t i = 0; i < count; i++)
        graph.nodes[i] = (struct node){
            .counted = blocks[i],
            .index = i,
            .exit_count = llvm_c.GetNumSuccessors(llvm_c.GetBasicBlockTerminator(blocks[i].block))};
    qsort(graph.nodes, count, sizeof *graph.nodes, by_block);
    for (size_t i = 0; i < count; i++)
        note_entries(&graph, &graph.nodes[i]);
    for (size_t i = count; i-- > 0;)
        sum_exits(&graph, node_of(&graph, blocks[i].block));
    for (size_t i = 0; i < count; i++)
        add_to_join(&graph, node_of(&graph, blocks[i].block));
    free(graph.nodes);
}
