/* Symbols as names, and the rows that LLVM's work on them makes. */
#ifndef CCPROF_ANALYSE_FUNCTIONS_H
#define CCPROF_ANALYSE_FUNCTIONS_H

#include "profile/analyse/crate_rows.h"
#include "profile/analyse/places.h"

/* NULL if no unit had it, or it is a minor. A constructor's symbols share a name. */
struct symbol *functions_find(const struct names *names, const char *symbol);

/* Adds a row for each of the inside's symbols, and puts its number in `rows`. `crate` is NULL
 * unless the unit is one. */
void functions_add_rows(struct places *places, struct crate_rows *crate, struct map *rows);

/* Its row in such a map, or 0. */
uint32_t functions_row(const struct map *rows, const char *symbol);

#endif
