#include "profile/model/cost_tree.h"

/* A set with less of a unit than this stays in the self time of what asked for it, or the tree
 * would grow with the number of units times that of functions. */
#define THINNEST_DIVISOR 500
#define MOST_NODES 200000
/* Past that, a unit is small if it has less than this part of the time so far. */
#define SMALL_DIVISOR 300

static uint64_t weigh(uint64_t amount, double weight) {
    return weight == 1 ? amount : (uint64_t)(weight * (double)amount);
}

static struct cost_node *add(struct map *tree, struct cost_node *parent, const struct cost *row,
                             double weight, const struct build_unit *unit) {
    uint64_t total_ns = weigh(row->total_ns, weight);
    struct name *what = row->what->set;
    const void *key[] = {parent, what};
    struct cost_node *node = map_get_bytes(tree, key, sizeof key);
    if (!node->what) {
        struct name *outer = parent ? parent->blamed : NULL;
        /* A Rust macro answers for all that it generated. */
        bool is_part =
            outer &&
            (outer->kind == COST_MACRO ||
             ((what->kind == COST_MACRO || cost_is_step(what->kind)) && outer->kind != COST_CRATE));
        bool is_asked_for = what->is_library && outer &&
                            (outer->is_library || outer->kind == COST_TEMPLATE_SET ||
                             outer->kind == COST_CONSTANT || outer->kind == COST_PLACE ||
                             outer->kind == COST_PRECOMPILED);
        *node = (struct cost_node){what,
                                   parent,
                                   NULL,
                                   parent ? parent->first_child : NULL,
                                   what->first_node,
                                   is_part || is_asked_for ? outer : what,
                                   unit,
                                   .index = (uint32_t)tree->values.count - 1,
                                   .repeats = row->repeats};
        what->first_node = node;
        if (parent)
            parent->first_child = node;
    }
    if (unit != node->unit && strcmp(unit->name, node->unit->name) < 0)
        node->unit = unit;
    node->count += weigh(row->count, weight);
    node->work += weigh(row->work, weight);
    node->total_ns += total_ns;
    node->self_ns += total_ns;
    if (parent)
        parent->self_ns -= total_ns;
    return node;
}

/* How many times the unit counts, apart from its headers. */
static double weight_of(struct cost_tree *tree, const struct cost_table *costs,
                        uint64_t summed_ns) {
    uint64_t ns = costs->rows.items->total_ns;
    bool is_largest = ns > tree->largest_ns;
    tree->largest_ns = is_largest ? ns : tree->largest_ns;
    if (tree->nodes.values.count < MOST_NODES || !costs->inside || is_largest || !ns ||
        costs->unit->status != STATUS_OK || ns >= summed_ns / SMALL_DIVISOR)
        return 1;
    tree->unsampled_ns += ns;
    if (tree->unsampled_ns < summed_ns / SMALL_DIVISOR)
        return 0;
    double weight = (double)tree->unsampled_ns / (double)ns;
    tree->unsampled_ns = 0;
    return weight;
}

struct placing {
    struct cost_node *node;
    double weight;
};

static void add_rows(struct cost_tree *tree, const struct cost_table *costs, struct placing unit) {
    const struct cost *rows = costs->rows.items;
    AUTO_FREE struct placing *placed = xcalloc(costs->rows.count, sizeof *placed);
    placed[0] = unit;
    for (uint32_t i = 1; i < costs->rows.count; i++) {
        const struct cost *row = &rows[i];
        struct placing parent = placed[i] = placed[row->requester];
        enum cost_kind kind = row->what->kind;
        if (kind == COST_HEADER && parent.node == unit.node) {
            unit.node->self_ns -= weigh(row->total_ns, unit.weight);
            unit.node->total_ns -= weigh(row->total_ns, unit.weight);
            placed[i] = (struct placing){add(&tree->nodes, NULL, row, 1, costs->unit), 1};
        } else if (parent.weight == 0) {
            continue;
        } else if (kind == COST_HEADER || (kind != COST_FRONT_END && kind != COST_BACK_END &&
                                           *name_figure(&tree->in_unit_ns, row->what->set) >
                                               rows->total_ns / THINNEST_DIVISOR &&
                                           parent.node->what != row->what->set)) {
            placed[i].node = add(&tree->nodes, parent.node, row, parent.weight, costs->unit);
        } else if (kind == COST_FUNCTION || kind == COST_PASS) {
            parent.node->thin_functions_ns += weigh(row->self_ns, parent.weight);
        } else if (kind == COST_TEMPLATE) {
            parent.node->thin_templates_ns += weigh(row->self_ns, parent.weight);
        }
    }
}

void cost_tree_add(struct cost_tree *tree, const struct cost_table *costs, uint64_t summed_ns) {
    double weight = weight_of(tree, costs, summed_ns);
    struct cost root = costs->rows.items[0];
    if (weight != 1) {
        root.what = tree->small_units.set = &tree->small_units;
        root.what->spelling = root.what->row.name = "small units";
    }
    struct cost_node *unit = add(&tree->nodes, NULL, &root, weight, costs->unit);
    VECTOR_FOR_EACH (row, &costs->rows)
        *name_figure(&tree->in_unit_ns, row->what->set) += row->repeats ? 0 : row->total_ns;
    add_rows(tree, costs, (struct placing){unit, weight});
    VECTOR_FOR_EACH (row, &costs->rows) {
        struct name *set = row->what->set;
        uint64_t *ns = name_figure(&tree->in_unit_ns, set);
        set->most_in_unit_ns = *ns > set->most_in_unit_ns ? *ns : set->most_in_unit_ns;
        *ns = 0;
    }
    VECTOR_FOR_EACH (step, &costs->steps) {
        struct cost timeless = *step;
        timeless.total_ns = 0;
        if (step->self_ns > root.total_ns / THINNEST_DIVISOR && unit->what->kind == COST_UNIT &&
            step->what->kind <= COST_PASS && weight == 1)
            add(&tree->nodes, unit, &timeless, 1, costs->unit)->total_ns += step->self_ns;
    }
}

struct cost_node *cost_tree_next(const struct cost_node *root, const struct cost_node *node) {
    if (node->first_child)
        return node->first_child;
    while (node != root && !node->next_sibling)
        node = node->parent;
    return node == root ? NULL : node->next_sibling;
}

struct cost_node *cost_tree_next_of(const struct name *name, struct cost_node **root,
                                    const struct cost_node *node) {
    struct cost_node *next = node ? cost_tree_next(*root, node) : NULL;
    while (!next && (*root = *root ? (*root)->next : name->first_node))
        next = (*root)->repeats ? NULL : *root;
    return next;
}
