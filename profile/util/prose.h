/* The pieces of sentences about a build. Each lives in the arena. */
#ifndef CCPROF_UTIL_PROSE_H
#define CCPROF_UTIL_PROSE_H

#include "profile/util/memory.h"

const char *say(struct arena *arena, const char *format, ...) PRINTS(2, 3);

/* The name between backquotes: short, inert, and with no backquote of its own. */
const char *quote(struct arena *arena, const char *name);

#endif
