/* Where a module's counters go, and the table that ties them to the source. */
#ifndef CCPROF_PLAN_H
#define CCPROF_PLAN_H

#include "companion/counting/llvm_c.h"
#include "include/companion.h"

/* Both arrays are the caller's to free. */
struct plan {
    ref *points; /* Each counter goes before its instruction. NULL for a sum of others. */
    size_t point_count;
    char *table;
    size_t table_size;
};

/* Fails if there is no memory. */
bool plan_make(struct plan *plan, ref module, struct counting_choices choices);

#endif
