/* How much faster or slower the new build's machine was. Work that is the same on both sides
 * measures that, and the speed probe of `ccprof record` checks it. */
#ifndef CCPROF_COMPARE_MACHINE_SCALE_H
#define CCPROF_COMPARE_MACHINE_SCALE_H

#include "profile/compare/changes.h"

/* Sets the scales of the comparison and of its units, and their errors. */
void machine_scale_measure(struct comparison *comparison);

#endif
