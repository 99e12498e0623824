#include "profile/model/cost_tree.h"

/* A set with less of a unit than this stays in the self time of what asked for it, or the tree
 * would grow with the number of units times that of functions. */
#define THINNEST_DIVISOR 500

static struct cost_node *add(struct map *tree, struct cost_node *parent, const struct cost *row,
                             uint64_t total_ns, const struct build_unit *unit) {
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

void cost_tree_add(struct map *tree, const struct cost_table *costs) {
    const struct cost *rows = costs->rows.items;
    uint64_t thinnest_ns = rows->total_ns / THINNEST_DIVISOR;
    AUTO_FREE struct cost_node **nodes = xcalloc(costs->rows.count, sizeof(void *));
    struct cost_node *unit = nodes[0] = add(tree, NULL, rows, rows->total_ns, costs->unit);
    VECTOR_FOR_EACH (row, &costs->rows)
        row->what->set->scratch_ns += row->repeats ? 0 : row->total_ns;
    for (uint32_t i = 1; i < costs->rows.count; i++) {
        const struct cost *row = &rows[i];
        struct cost_node *parent = nodes[i] = nodes[row->asker];
        enum cost_kind kind = row->what->kind;
        if (kind == COST_HEADER && parent == unit) {
            unit->self_ns -= row->total_ns;
            unit->total_ns -= row->total_ns;
            parent = NULL;
        }
        if (kind == COST_HEADER ||
            (kind != COST_FRONT_END && kind != COST_BACK_END &&
             row->what->set->scratch_ns > thinnest_ns && parent->what != row->what->set))
            nodes[i] = add(tree, parent, row, row->total_ns, costs->unit);
        else if (kind == COST_FUNCTION || kind == COST_PASS)
            parent->thin_functions_ns += row->self_ns;
        else if (kind == COST_TEMPLATE)
            parent->thin_templates_ns += row->self_ns;
    }
    VECTOR_FOR_EACH (row, &costs->rows) {
        struct name *set = row->what->set;
        set->most_in_unit_ns =
            set->scratch_ns > set->most_in_unit_ns ? set->scratch_ns : set->most_in_unit_ns;
        set->scratch_ns = 0;
    }
    VECTOR_FOR_EACH (step, &costs->steps) {
        if (step->self_ns > thinnest_ns && unit->what->kind == COST_UNIT &&
            step->what->kind <= COST_PASS)
            add(tree, unit, step, 0, costs->unit)->total_ns += step->self_ns;
    }
}

struct cost_node *cost_tree_next(const struct cost_node *root, const struct cost_node *node) {
    if (node->first_child)
        return node->first_child;
    while (node != root && !node->next_sibling)
        node = node->parent;
    return node == root ? NULL : node->next_sibling;
}
