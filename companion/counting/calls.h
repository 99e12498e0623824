/* What a call means for the counters around it. */
#ifndef CCPROF_CALLS_H
#define CCPROF_CALLS_H

#include "companion/counting/known.h"

/* Markers that only some levels of optimisation have must not make a line count. */
bool calls_is_marker(ref instruction);

/* After one of these, a block may be left by none of its exits, or by two. */
bool calls_hides_flow(ref instruction);

/* Whether what follows may run less or more often than the instruction. `known` keeps the answer
 * for each callee. */
bool calls_ends_straight_run(struct known *known, ref instruction);

/* A counter after a tail call would make it an ordinary one, and a deep recursion would then
 * overflow the stack. Adds each such call to `silent`, with the blocks that lead from it to the
 * return. Without `is_optimised`, only those that the language demands. */
void calls_find_tails(struct known *known, ref function, bool is_optimised, struct known *silent);

#endif
