/* What each difference between two builds costs. docs/method.md explains the method. */
#ifndef CCPROF_COMPARE_COMPARISON_H
#define CCPROF_COMPARE_COMPARISON_H

#include "profile/compare/replacement.h"
#include "profile/toolchain/flags.h"

#include "profile/compare/changes.h"
#include <assert.h>

/* The baselines must outlive it. */
void comparison_make(struct comparison *comparison, struct baseline *base, struct baseline *new);
void comparison_free(struct comparison *comparison);

/* Whether the unit was plainly added or removed. */
bool comparison_is_lone(const struct comparison *comparison, const struct unit_pair *pair);

/* What the unit adds to the build, or takes from it, if the other side lacks it. */
double comparison_lone_ns(const struct comparison *comparison, const struct unit_pair *pair);

/* Links can share a name, such as a.out, by chance. */
bool comparison_has_compile(const struct comparison *comparison);

#endif
