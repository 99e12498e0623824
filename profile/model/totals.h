/* A unit's totals by name. Like the unit itself, this also runs inside the compiler. */
#ifndef CCPROF_MODEL_TOTALS_H
#define CCPROF_MODEL_TOTALS_H

#include "profile/model/unit.h"

/* The total of the includes, which overlaps the others. */
#define ALL_HEADERS "Source"

struct name_total {
    const char *name;
    enum category category;
    uint64_t count;           /* All scopes of the name. */
    uint64_t outermost_count; /* Those inside no other of the name, */
    uint64_t total_ns;        /* and their time, so that recursion counts once. */
    uint64_t stalled_ns;
    uint64_t self_ns; /* Without stalls. */
};

/* Returns the totals, longest first, which the caller frees; or NULL if there is no memory. */
struct name_total *totals_by_name(const struct unit *unit, size_t *count);

/* Works them out ahead, on a thread that has time. Settling changes those of an open unit. */
static inline void totals_keep(struct unit *unit) {
    unit->totals = unit->closed ? totals_by_name(unit, &unit->total_count) : NULL;
}

/* For qsort. */
int totals_longest_first(const void *left, const void *right);

/* Returns each node's time less its children's, which the caller frees; or NULL if there is no
 * memory. */
uint64_t *totals_self_times(const struct unit *unit);

enum compiler_end {
    IN_NEITHER,
    IN_FRONT_END,
    IN_BACK_END,
    COMPILER_END_COUNT
};

enum compiler_end totals_end_of(const struct unit *unit, const struct unit_node *node);

/* Scopes that never ended have not noted their waits. What the CPU time leaves of them is that. */
void totals_fit_to_cpu_time(struct unit *unit, uint64_t cpu_ns);

#endif
