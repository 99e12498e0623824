/* Finds the counters of a function that are sums of others, and so need no instructions. It never
 * subtracts: after a race between threads, a difference could say that a dead line ran. */
#ifndef CCPROF_FLOW_H
#define CCPROF_FLOW_H

#include "companion/counting/llvm_c.h"
#include "include/count_format.h"

#include <stdbool.h>

#define FLOW_UNCOUNTED UINT32_MAX

struct flow_block {
    ref block;
    uint32_t first; /* The counter that tells how often it is entered, or FLOW_UNCOUNTED. */
    uint32_t last;  /* The same for how often it is left, to exactly one successor. */
};

/* `blocks` are all of the function's, in order. Calls `add` for each term, in an order in which
 * every source is complete. Without memory, it finds none. */
void flow_find_sums(const struct flow_block *blocks, size_t count,
                    void (*add)(void *context, struct count_term term), void *context);

#endif
