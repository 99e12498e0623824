/* A run as one JSON object, which every format prints. */
#ifndef CCPROF_TUNE_OUTCOME_H
#define CCPROF_TUNE_OUTCOME_H

#include "profile/tune/tuning.h"

#define TUNE_VERSION 1

/* `folder` is that of the patches, as the user named it. */
json_t *outcome_of_tuning(struct tuning *tuning, const word_list *commands, const char *folder);

#endif
