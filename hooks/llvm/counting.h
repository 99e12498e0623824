/* Counting mode's part in a compiler: counters go into each module just before it is optimised.
 * They need source locations, so the compiler is asked for line tables, which are then removed. */
#ifndef CCPROF_LLVM_COUNTING_H
#define CCPROF_LLVM_COUNTING_H

#include "include/companion.h"

/* Forgets the last compile's choices. */
void counting_reset(void);

/* Has the LLVM behind `host_code` count this compile. Returns the choices, for the host to fill; or
 * NULL if it cannot be counted. With `watches`, the optimiser is watched from here. */
struct counting_choices *counting_prepare(const void *host_code, bool watches);

/* Leaves this compile as it is, for a reason that its unit will give. */
void counting_refuse(const char *reason);

/* Tells the unit, which has just been opened, if it has no use for counters or cannot have them. */
void counting_describe(void);

/* Does nothing unless the compile is to be counted. */
void counting_add_to(void *module);

#endif
