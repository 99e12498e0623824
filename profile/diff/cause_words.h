/* A cause, as people read it. Names in its sentences stand between backquotes. */
#ifndef CCPROF_CAUSE_WORDS_H
#define CCPROF_CAUSE_WORDS_H

#include "profile/diff/causes.h"

struct cause_words {
    const char *kind;
    const char *name;
    const char *summary;
    const char *advice; /* Empty for an improvement. */
    const char *file;   /* In the new build; or NULL. */
    uint32_t line;      /* Or 0. */
};

/* The texts live in the arena, or in the comparison. */
struct cause_words cause_words(struct arena *arena, const struct baseline *new,
                               const struct cause *cause);

#endif
