/* A module of its own, so that only a process that is sampled loads libunwind. */
#include "include/companion.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>

__attribute__((visibility("default")))
const struct unwinder ccprof_unwinder = {COMPANION_ABI, unw_backtrace};
