/* A unit's totals by name. Like the unit itself, this also runs inside the compiler. */
#ifndef CCPROF_TOTALS_H
#define CCPROF_TOTALS_H

#include "profile/model/unit.h"

struct name_total {
    const char *name;
    enum category category;
    uint64_t count;           /* All scopes of the name. */
    uint64_t outermost_count; /* Those inside no other of the name, */
    uint64_t total_ns;        /* and their time, so that recursion counts once. */
    uint64_t self_ns;
};

/* Returns the totals, longest first, for free; or NULL if there is no memory. */
struct name_total *totals_by_name(const struct unit *unit, size_t *count);

/* For qsort. */
int totals_longest_first(const void *left, const void *right);

/* Returns each node's time less its children's, for free; or NULL if there is no memory. */
uint64_t *totals_self_times(const struct unit *unit);

/* Returns each node's time less its waits for other threads and processes, whose time counts as
 * their own, for free; or NULL if there is no memory. */
uint64_t *totals_busy_times(const struct unit *unit);

#endif
