/* A whole build as one tree of names: each tool, and under it what its units did. */
#ifndef CCPROF_RENDER_EXPORT_STACKS_H
#define CCPROF_RENDER_EXPORT_STACKS_H

#include "profile/model/build.h"
#include "profile/model/path_tree.h"

struct stacks {
    enum path_tree_content content; /* The tree of passes has no level of tools. */
    bool joins_versions;            /* clang-19 and clang-22 are one tool. */
    struct path_tree tree;
    struct path_node *
        *places; /* Unless it is NULL, it receives the place of each of a unit's nodes. */
};

/* Adds one unit's scopes and samples below `parent`, which may be NULL, and returns their time. */
uint64_t stacks_add_inside(struct stacks *stacks, struct path_node *parent,
                           const struct process *process, const struct unit *unit);

/* A visitor. */
void stacks_add_unit(void *stacks, const struct build_unit *summary, const struct unit *unit);

/* Adds the CPU time that was spent outside the units, once they are all in. */
void stacks_add_processes(struct stacks *stacks, const struct build *build);

#endif
