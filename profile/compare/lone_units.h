/* The units that one side alone has, and that replace no others, grouped by what brought them. */
#ifndef CCPROF_COMPARE_LONE_UNITS_H
#define CCPROF_COMPARE_LONE_UNITS_H

#include "profile/compare/comparison.h"

/* One unit; or a package, with the packages that came or went with it. */
struct lone_group {
    enum side side;
    VECTOR(const struct unit_pair *) members;
    const struct baseline_unit *root;
    size_t brought; /* How many other packages it has. */
    /* These are zero unless it is a package that another needs. */
    const struct baseline_unit *needer;
    struct site site; /* The line of the user's Cargo.toml that leads to it, if that is known. */
    bool is_repeated; /* The other side compiles its source too. */
};

typedef VECTOR(struct lone_group) lone_groups;

lone_groups lone_units_find(const struct comparison *comparison);
void lone_units_free(lone_groups *groups);

#endif
