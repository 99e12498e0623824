/* The sentences of a trend. Each lives in the arena. */
#ifndef CCPROF_DIFF_TREND_WORDS_H
#define CCPROF_DIFF_TREND_WORDS_H

#include "profile/util/memory.h"

#include <jansson.h>

struct trend_list {
    const char *key;
    const char *title;
    /* NULL for a row that is not worth telling. */
    const char *(*describe)(struct arena *arena, const json_t *row);
};

/* Ends with a NULL key. */
extern const struct trend_list trend_lists[];

const char *trend_headline(struct arena *arena, const json_t *trend);

#endif
