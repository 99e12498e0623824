/* The sentences of `try` that every format for people has. Each lives in the arena. */
#ifndef CCPROF_RENDER_TRIAL_SENTENCES_H
#define CCPROF_RENDER_TRIAL_SENTENCES_H

#include "profile/util/memory.h"
#include <jansson.h>

const char *trial_headline(struct arena *arena, const json_t *outcome);
const char *trial_program(const json_t *outcome);
const char *trial_difference(struct arena *arena, const json_t *difference);

#endif
