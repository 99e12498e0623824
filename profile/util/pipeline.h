/* Reads items on all cores, and folds them one at a time and in order, so that the result does not
 * depend on timing. Only the caller's thread folds, so the sums stay in its cache. */
#ifndef CCPROF_UTIL_PIPELINE_H
#define CCPROF_UTIL_PIPELINE_H

#include <stddef.h>

struct pipeline {
    size_t count;
    size_t item_size;
    void (*read)(void *context, size_t index, void *item);
    void (*fold)(void *context, size_t index, void *item);
    void (*progress)(size_t done, size_t total); /* May be NULL. */
    void *context;
};

void pipeline_run(const struct pipeline *pipeline);

#endif
