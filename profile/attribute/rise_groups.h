/* Gathers the rises of a unit into a few rows that do not overlap. */
#ifndef CCPROF_ATTRIBUTE_RISE_GROUPS_H
#define CCPROF_ATTRIBUTE_RISE_GROUPS_H

#include "profile/model/costs.h"

/* So many bytes, and all that they can be laid to. Any but the side may be NULL. */
struct blame {
    double bytes;
    const struct name *what;
    const struct name *file; /* With `line`, the user's. */
    uint32_t line;
    const struct name *asker; /* The user's declaration that needs it. */
    const struct name *step;
    enum compiler_end side;
};
typedef VECTOR(struct blame) blame_list;

/* Takes the list. A line has a row if it stands out. What is left is gathered by template or
 * function, then by pass or phase, and at last by side. */
raiser_list rise_groups_make(blame_list blames, const struct build_unit *unit);

#endif
