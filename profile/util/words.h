/* The pieces of sentences about a build. Each lives in the arena. */
#ifndef CCPROF_WORDS_H
#define CCPROF_WORDS_H

#include "profile/util/memory.h"

const char *say(struct arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The name between backquotes: short, inert, and with no backquote of its own. */
const char *quote(struct arena *arena, const char *name);

#endif
