/* Symbols as names, and the rows that LLVM's work on them makes. */
#ifndef CCPROF_ANALYSE_FUNCTIONS_H
#define CCPROF_ANALYSE_FUNCTIONS_H

#include "profile/model/costs.h"

/* NULL if no unit had it. A constructor's symbols share a name. */
struct symbol *functions_find(const struct names *names, const char *symbol);

/* Adds a row for each of the inside's symbols. */
void functions_add_rows(struct names *names, struct cost_table *costs, uint32_t asker);

#endif
