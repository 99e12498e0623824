/* Traces each priced difference to its root. */
#ifndef CCPROF_COMPARE_CAUSES_H
#define CCPROF_COMPARE_CAUSES_H

#include "profile/compare/comparison.h"

enum root {
    ROOT_INCLUDE, /* A header that is included on one side only. */
    ROOT_PART,
    ROOT_MACRO, /* The items that it generates. All derives in a file are one. */
    ROOT_FILE,  /* Many of a crate's items. */
    ROOT_FLAGS,
    ROOT_COMPILER,
    ROOT_UNIT,
    ROOT_REPLACEMENT
};

struct cause_in_unit {
    const struct unit_change *unit;
    double delta_ns;
};

struct cause {
    enum root root;
    const char *name;
    double delta_ns;
    VECTOR(struct cause_in_unit) units; /* Costliest first. */

    /* These are from the unit in which its own part changed most. */
    const struct unit_change *unit;
    const struct part_change *part;     /* NULL for flags, a compiler or whole units. */
    const struct baseline_place *place; /* It may stand in for `part`. */
    enum side place_side;
    size_t headers_below;
    size_t items; /* How many of them a macro or a file accounts for. */

    const struct part_change *largest;        /* Of all that it accounts for. */
    const struct part_change *around_largest; /* A header that one side alone has, or NULL. */
};

static inline bool macro_is_derive(const char *macro) {
    return MATCHES(macro, "#?derive*");
}

/* The values are causes. */
struct map causes_find(const struct comparison *comparison);
void causes_free(struct map *causes);

#endif
