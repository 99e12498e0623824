/* Reads whatever the user names as one side of a comparison. */
#ifndef CCPROF_BASELINE_LOAD_H
#define CCPROF_BASELINE_LOAD_H

#include "profile/model/baseline.h"

/* Fills `baseline`, for baseline_free whatever the result. Returns NULL, or for free a message on
 * why it cannot be compared. */
char *baseline_load(const char *path, struct baseline *baseline, void (*progress)(size_t, size_t));

#endif
