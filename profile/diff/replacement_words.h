/* A replacement, as the cause of a change. */
#ifndef CCPROF_DIFF_REPLACEMENT_WORDS_H
#define CCPROF_DIFF_REPLACEMENT_WORDS_H

#include "profile/diff/cause_words.h"

void replacement_words(struct arena *arena, const struct replacement *replacement,
                       struct cause_words *words);

#endif
