/* The cost tables of all units, merged by their paths of sets: the chains of includes, the stacks
 * of templates, and below each unit all but its headers. A unit's steps hang there too, with no
 * self time. */
#ifndef CCPROF_MODEL_COST_TREE_H
#define CCPROF_MODEL_COST_TREE_H

#include "profile/model/costs.h"

struct cost_node {
    struct name *what;
    struct cost_node
        *parent; /* NULL for a unit, and for a header that a source file includes itself. */
    struct cost_node *first_child;
    struct cost_node *next_sibling;
    struct cost_node *next; /* Of the same name. */
    /* Whom a user would look to: a library's work is that of the one that asked for it. */
    struct name *blamed;
    const struct build_unit *unit; /* Of those that have it, the first by name. */
    uint64_t count;
    uint64_t work;
    uint64_t total_ns;
    uint64_t self_ns;
    /* The parts of that which are in functions and in templates too thin for a node. */
    uint64_t thin_functions_ns;
    uint64_t thin_templates_ns;
    uint32_t index;
    bool repeats;
};

struct cost_tree {
    struct map nodes; /* A parent comes before its children. */
    /* Once it is large, it takes the headers of all units, but the rest only of a sample of the
     * small ones. Each of those counts for the time since the last, under this name. */
    struct name small_units;
    uint64_t unsampled_ns;
    uint64_t largest_ns;
    name_figures in_unit_ns; /* Of each set, while a table is added. */
};

/* The table must have been summed, as part of `summed_ns`. */
void cost_tree_add(struct cost_tree *tree, const struct cost_table *costs, uint64_t summed_ns);

/* Walks the nodes below `root`, parents first: start with `root`, and the last gives NULL. */
struct cost_node *cost_tree_next(const struct cost_node *root, const struct cost_node *node);

/* The nodes of a name, and all below them: start with NULL in both. */
struct cost_node *cost_tree_next_of(const struct name *name, struct cost_node **root,
                                    const struct cost_node *node);

#define FOR_EACH_NODE(node, root, name)               \
    for (struct cost_node *root = NULL, *node = NULL; \
         (node = cost_tree_next_of(name, &root, node));)

#endif
