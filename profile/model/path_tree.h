/* Totals by path of names, merged over threads and units, and the two line formats that print
 * them. Like the unit itself, this also runs inside the compiler. */
#ifndef CCPROF_MODEL_PATH_TREE_H
#define CCPROF_MODEL_PATH_TREE_H

#include "profile/model/unit.h"

#include <stdio.h>

struct path_node {
    struct path_node *parent; /* NULL at the top. */
    struct path_node *first_child;
    struct path_node *last_child;
    struct path_node *next_sibling;
    const char *name;
    enum category category;
    uint64_t total_ns;
    uint64_t base_self_ns;
};

/* Zeroed, it is empty. Siblings are in the order in which they first ran. */
struct path_tree {
    struct path_node top; /* Only its children mean anything. */
    void *index;
};

enum path_tree_content {
    PATH_TREE_ALL,
    PATH_TREE_PASSES, /* Passes, analyses, and scopes from ccprof.h. */
};

/* Finds or makes a child of `parent`, which may be NULL. Returns NULL if there is no memory. */
struct path_node *path_tree_child(struct path_tree *tree, struct path_node *parent,
                                  const char *name, enum category category);

/* Adds the unit's totals below `parent`. Returns false if there is no memory. `places`, unless it
 * is NULL, receives the place of each of the unit's nodes. */
bool path_tree_add_unit(struct path_tree *tree, struct path_node *parent, const struct unit *unit,
                        enum path_tree_content content, struct path_node **places);

/* Walks parents first: NULL gives the first node, and the last gives NULL. */
const struct path_node *path_tree_next(const struct path_tree *tree, const struct path_node *node);

uint64_t path_node_self_ns(const struct path_node *node);

/* `parent.child<TAB>total` */
void path_tree_write_passes(FILE *file, const struct path_tree *tree);
/* `parent;child self` */
void path_tree_write_folded(FILE *file, const struct path_tree *tree);
/* `parent;child base-self self` */
void path_tree_write_difference(FILE *file, const struct path_tree *tree);

/* Sets aside the times so far, as those of the build to compare with. */
void path_tree_make_base(struct path_tree *tree);

void path_tree_free(struct path_tree *tree);

#endif
