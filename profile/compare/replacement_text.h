/* A replacement, as the cause of a change. */
#ifndef CCPROF_COMPARE_REPLACEMENT_TEXT_H
#define CCPROF_COMPARE_REPLACEMENT_TEXT_H

#include "profile/compare/described_cause.h"
#include "profile/compare/replacement.h"
#include "profile/util/memory.h"

void replacement_text(struct arena *arena, const struct replacement *replacement,
                      struct described_cause *text);

#endif
