/* Puts a cause into sentences. */
#ifndef CCPROF_COMPARE_CAUSE_TEXT_H
#define CCPROF_COMPARE_CAUSE_TEXT_H

#include "profile/compare/causes.h"
#include "profile/compare/described_cause.h"

/* The texts live in the arena, or in the comparison. */
struct described_cause cause_text(struct arena *arena, const struct baseline *new,
                                  const struct cause *cause);

#endif
