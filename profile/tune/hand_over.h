/* The files that apply what is accepted to a real build. */
#ifndef CCPROF_TUNE_HAND_OVER_H
#define CCPROF_TUNE_HAND_OVER_H

#include "profile/tune/tune.h"

#include <stdio.h>

#define PATCH_FILE "sources.patch"
#define CMAKE_FILE "tune.cmake"
#define CARGO_FILE "tune.toml"
#define MESON_FILE "meson.txt"

/* `folder` is a whole path. Returns NULL, or the cause of a failure. */
const char *hand_over(struct tune *tune, const char *folder);

/* Whether any accepted fix changes the build's commands. */
static inline bool hand_over_has_commands(const struct tune *tune) {
    return tune->batch_count || tune->precompileds.count || tune->relinks.count;
}

static inline bool hand_over_is_for_meson(const struct tune *tune) {
    return tune->sources.count && tune->sources.items[0]->target->is_meson;
}

void cmake_write(struct tune *tune, FILE *file);

/* It refers to the batches and the headers in `folder`, by the names below. */
void meson_write(struct tune *tune, FILE *file, const char *folder);
const char *hand_over_batch_name(struct tune *tune, const struct compile *batch);
const char *hand_over_header_name(struct tune *tune, const struct precompiled *precompiled);

#endif
