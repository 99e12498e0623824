/* What the findings on memory share. */
#ifndef CCPROF_RULES_MEMORY_WORDS_H
#define CCPROF_RULES_MEMORY_WORDS_H

#include "profile/rules/draft.h"

/* "the 7.6 GB that the machine had free" */
const char *memory_words_capacity(const struct draft *draft);

/* A sentence with the highest safe -j, and a space before it; or nothing if that is not known. */
const char *memory_words_safe_jobs(const struct draft *draft);

/* States the largest part of the unit's peak, and points at its line. Returns it, or NULL if no
 * part stands out. */
const struct raiser *memory_words_state_cause(const struct draft *draft,
                                              const struct build_unit *unit);

#endif
