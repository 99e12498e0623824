/* The time of the assembler that runs after GCC. */
#ifndef CCPROF_ATTRIBUTE_ASSEMBLING_H
#define CCPROF_ATTRIBUTE_ASSEMBLING_H

#include "profile/model/costs.h"

/* Whether the unit's table for that inside, or for its rest if that is NULL, has this time. */
static inline bool assembling_is_in(const struct build_unit *unit, const struct unit *inside) {
    return unit->assembler_ns && unit->insides.count &&
           (unit->insides.count == 1) == (inside != NULL);
}

/* Gives each declaration its share. The table must have its functions, and not yet be nested. */
void assembling_add_rows(struct names *names, struct cost_table *costs);

#endif
