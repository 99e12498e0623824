#include "profile/model/path_tree.h"

#include "profile/util/utf8.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Each line repeats its whole path, so output would grow with the square of a runaway recursion.
 * A scope below this depth is counted in its ancestor at it. */
#define DEEPEST_PATH 256

struct placement {
    struct path_node *node;
    unsigned depth;
};

static int compare_nodes(const void *left, const void *right) {
    const struct path_node *a = left;
    const struct path_node *b = right;
    if (a->parent != b->parent)
        return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    return strcmp(a->name, b->name);
}

struct path_node *path_tree_child(struct path_tree *tree, struct path_node *parent,
                                  const char *name, enum category category) {
    struct path_node key = {.parent = parent, .name = name, .category = category};
    struct path_node **found = tfind(&key, &tree->index, compare_nodes);
    if (found)
        return *found;
    size_t name_size = strlen(name) + 1;
    struct path_node *node = malloc(sizeof *node + name_size);
    if (!node)
        return NULL;
    *node = key;
    node->name = memcpy(node + 1, name, name_size);
    if (!tsearch(node, &tree->index, compare_nodes)) {
        free(node);
        return NULL;
    }
    struct path_node *owner = parent ? parent : &tree->top;
    *(owner->last_child ? &owner->last_child->next_sibling : &owner->first_child) = node;
    owner->last_child = node;
    return node;
}

static bool belongs(enum category category, enum path_tree_content content) {
    return content == PATH_TREE_ALL || category == CATEGORY_PASS || category == CATEGORY_ANALYSIS ||
           category == CATEGORY_USER;
}

bool path_tree_add_unit(struct path_tree *tree, struct path_node *parent, const struct unit *unit,
                        enum path_tree_content content, struct path_node **places) {
    struct placement *placements = calloc(unit->node_count + 1, sizeof *placements);
    bool added = placements != NULL;
    for (size_t i = 0; added && i < unit->node_count; i++) {
        const struct unit_node *node = &unit->nodes[i];
        struct placement *place = &placements[i];
        *place =
            node->parent == NO_INDEX ? (struct placement){parent, 0} : placements[node->parent];
        if (!belongs(node->category, content) || !unit_node_has_run(node) ||
            place->depth == DEEPEST_PATH)
            continue;
        place->node = path_tree_child(tree, place->node, node->name, node->category);
        place->depth++;
        added = place->node != NULL;
        if (added)
            place->node->total_ns += OWN_TIME(node);
    }
    for (size_t i = 0; added && places && i < unit->node_count; i++)
        places[i] = placements[i].node;
    free(placements);
    return added;
}

const struct path_node *path_tree_next(const struct path_tree *tree, const struct path_node *node) {
    if (!node || node->first_child)
        return (node ? node : &tree->top)->first_child;
    while (node && !node->next_sibling)
        node = node->parent;
    return node ? node->next_sibling : NULL;
}

uint64_t path_node_self_ns(const struct path_node *node) {
    uint64_t children_ns = 0;
    for (const struct path_node *child = node->first_child; child; child = child->next_sibling)
        children_ns += child->total_ns;
    return time_less(node->total_ns, children_ns);
}

/* A name's own separators become underscores. */
static void write_path(FILE *file, const struct path_node *node, char separator) {
    const char *names[DEEPEST_PATH + 8];
    size_t depth = 0;
    for (; node && depth < sizeof names / sizeof *names; node = node->parent)
        names[depth++] = node->name;
    while (depth-- > 0) {
        for (const char *at = names[depth];; at++) {
            size_t size = (size_t)(strchrnul(at, separator) - at);
            utf8_write_inert(file, at, size);
            at += size;
            if (!*at)
                break;
            fputc('_', file);
        }
        if (depth)
            fputc(separator, file);
    }
}

void path_tree_write_passes(FILE *file, const struct path_tree *tree) {
    for (const struct path_node *node = NULL; (node = path_tree_next(tree, node));) {
        write_path(file, node, '.');
        fprintf(file, "\t%" PRIu64 "\n", node->total_ns);
    }
}

void path_tree_write_folded(FILE *file, const struct path_tree *tree) {
    for (const struct path_node *node = NULL; (node = path_tree_next(tree, node));) {
        uint64_t self_ns = path_node_self_ns(node);
        if (self_ns) {
            write_path(file, node, ';');
            fprintf(file, " %" PRIu64 "\n", self_ns);
        }
    }
}

void path_tree_write_difference(FILE *file, const struct path_tree *tree) {
    for (const struct path_node *node = NULL; (node = path_tree_next(tree, node));) {
        uint64_t self_ns = path_node_self_ns(node);
        if (self_ns || node->base_self_ns) {
            write_path(file, node, ';');
            fprintf(file, " %" PRIu64 " %" PRIu64 "\n", node->base_self_ns, self_ns);
        }
    }
}

void path_tree_make_base(struct path_tree *tree) {
    for (struct path_node *node = NULL; (node = (struct path_node *)path_tree_next(tree, node));) {
        node->base_self_ns = path_node_self_ns(node);
        node->total_ns = 0;
    }
}

void path_tree_free(struct path_tree *tree) {
    tdestroy(tree->index, free);
    *tree = (struct path_tree){0};
}
