/* Symbols as names, and the rows that LLVM's work on them makes. */
#ifndef CCPROF_ATTRIBUTE_FUNCTIONS_H
#define CCPROF_ATTRIBUTE_FUNCTIONS_H

#include "profile/attribute/crate_rows.h"
#include "profile/attribute/places.h"

/* Adds a row for each of the inside's symbols, and puts its number in `rows`. `crate` is NULL
 * unless the unit is one. */
void functions_add_rows(struct places *places, struct crate_rows *crate, struct map *rows);

/* Its row in such a map, or 0. */
uint32_t functions_row(const struct map *rows, const char *symbol);

#endif
