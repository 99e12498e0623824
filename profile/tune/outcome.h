/* What was tried and what came of it, as JSON; and that as text. */
#ifndef CCPROF_TUNE_OUTCOME_H
#define CCPROF_TUNE_OUTCOME_H

#include "profile/tune/tune.h"
#include "profile/util/terminal.h"

#include <jansson.h>

#define TUNE_VERSION 1

/* `folder` holds what is handed over. */
json_t *outcome_make(struct tune *tune, const char *folder);

#endif
