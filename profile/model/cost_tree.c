#include "profile/model/cost_tree.h"

/* A set with less of a unit than this stays in the unit's self time, or the tree would grow with
 * the number of units times that of functions. */
#define THINNEST_DIVISOR 500

static struct cost_node *add(struct map *tree, struct cost_node *parent, const struct cost *row,
                             uint64_t total_ns, const struct build_unit *unit) {
    struct name *what = row->what->set;
    const void *key[] = {parent, what};
    struct cost_node *node = map_get_bytes(tree, key, sizeof key);
    if (!node->what) {
        struct name *outer = parent ? parent->blamed : NULL;
        bool is_asked_for =
            what->is_library && outer &&
            (outer->is_library || outer->kind == COST_TEMPLATE_SET || outer->kind == COST_CONSTANT);
        *node = (struct cost_node){what,
                                   parent,
                                   NULL,
                                   parent ? parent->first_child : NULL,
                                   what->first_node,
                                   is_asked_for ? outer : what,
                                   unit,
                                   .repeats = row->repeats};
        what->first_node = node;
        if (parent)
            parent->first_child = node;
    }
    if (unit != node->unit && strcmp(unit->name, node->unit->name) < 0)
        node->unit = unit;
    node->count += row->count;
    node->work += row->work;
    node->total_ns += total_ns;
    node->self_ns += total_ns;
    if (parent)
        parent->self_ns -= total_ns;
    return node;
}

static bool is_shared(enum cost_kind kind) {
    return kind == COST_HEADER || kind == COST_TEMPLATE || kind == COST_CONSTANT;
}

void cost_tree_add(struct map *tree, const struct cost_table *costs) {
    const struct cost *rows = costs->rows.items;
    AUTO_FREE struct cost_node **nodes = xcalloc(costs->rows.count, sizeof(void *));
    struct cost_node *unit = add(tree, NULL, rows, rows->total_ns, costs->unit);
    VECTOR(const struct cost *) own = {0};
    for (uint32_t i = 1; i < costs->rows.count; i++) {
        const struct cost *row = &rows[i];
        struct cost_node *parent = nodes[row->asker];
        enum cost_kind kind = row->what->kind;
        if (parent && kind == COST_TEMPLATE && parent->what == row->what->set) {
            nodes[i] = parent;
        } else if (parent || is_shared(kind)) {
            nodes[i] = add(tree, parent, row, row->total_ns, costs->unit);
            unit->self_ns -= parent ? 0 : row->total_ns;
            unit->total_ns -= parent ? 0 : row->total_ns;
        } else if (kind != COST_FRONT_END && kind != COST_BACK_END) {
            row->what->set->scratch_ns += row->total_ns;
            VECTOR_PUSH(&own, row);
            i = row->end - 1;
        }
    }
    VECTOR_FOR_EACH (row, &own) {
        uint64_t *total_ns = &(*row)->what->set->scratch_ns;
        if (*total_ns > rows->total_ns / THINNEST_DIVISOR)
            add(tree, unit, *row, *total_ns, costs->unit);
        *total_ns = 0;
    }
    free(own.items);
}

struct cost_node *cost_tree_next(const struct cost_node *root, const struct cost_node *node) {
    if (node->first_child)
        return node->first_child;
    while (node != root && !node->next_sibling)
        node = node->parent;
    return node == root ? NULL : node->next_sibling;
}
