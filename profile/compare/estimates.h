/* The change in the time of a build or a unit, how far that may be off, and how much of it rests
 * on more than timing. docs/method.md explains the method. */
#ifndef CCPROF_COMPARE_ESTIMATES_H
#define CCPROF_COMPARE_ESTIMATES_H

#include "profile/compare/comparison.h"

struct estimate {
    double delta_ns;
    double margin_ns;
    double floor_ns; /* The part of the margin that more builds would leave. */
};

struct estimate estimate_build(const struct comparison *comparison, bool with_lone_units);

/* The part of a change for which counts or flags show a cause. */
double estimate_shown_in_build(const struct comparison *comparison, bool with_lone_units);
double estimate_shown_in_unit(const struct unit_change *unit);

#endif
