/* Clang reads a token ahead before it evaluates a static_assert, and so may be in the next header
 * by then. This gives such time back to the header that caused it. */
#ifndef CCPROF_INCLUDE_TIMES_H
#define CCPROF_INCLUDE_TIMES_H

#include "profile/analyse/headers.h"

/* The time of each of the unit's includes, for free. */
uint64_t *include_times(struct headers *headers, const struct unit *unit);

#endif
