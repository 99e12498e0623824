/* Fills the views of shared costs from one unit. Each is a file. */
#ifndef CCPROF_ATTRIBUTE_VIEWS_H
#define CCPROF_ATTRIBUTE_VIEWS_H

#include "profile/attribute/crate_rows.h"
#include "profile/attribute/places.h"

/* These take the table before it is nested. `functions` has the rows of its symbols. */
void view_forced_inlining(struct names *names, const struct cost_table *costs,
                          const struct map *functions);
void view_evaluations(const struct places *places);

void view_proofs(const struct crate_rows *crate);

/* These take it afterwards. */
void view_recursion(const struct cost_table *costs);
/* It leaves out what a recursive template explains, and so comes after that. */
void view_large_types(struct names *names, const struct cost_table *costs);
void view_relinking(struct names *names, const struct cost_table *costs);
void view_library_generics(struct names *names, const struct cost_table *costs);

/* What a function's time must be multiplied by, to take in its share of the work on whole modules:
 * the inliner's, and writing the object. */
static inline double view_back_end_scale(const struct cost_table *costs) {
    uint64_t ns = 0;
    VECTOR_FOR_EACH (row, &costs->rows)
        ns += row->what->kind == COST_FUNCTION ? row->total_ns : 0;
    uint64_t back_end_ns = costs->inside->place->ends_ns[IN_BACK_END];
    return ns && back_end_ns > ns ? (double)back_end_ns / (double)ns : 1;
}

#endif
