/* How much faster or slower the new build's machine was. Work that is the same on both sides
 * measures that, and the pace that `ccprof record` took checks it. */
#ifndef CCPROF_DIFF_YARDSTICK_H
#define CCPROF_DIFF_YARDSTICK_H

#include "profile/diff/comparison.h"

/* Sets the scales of the comparison and of its units, and their errors. */
void yardstick_measure(struct comparison *comparison);

#endif
