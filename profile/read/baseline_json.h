/* A baseline as part of a saved report. docs/format.md describes it. */
#ifndef CCPROF_READ_BASELINE_JSON_H
#define CCPROF_READ_BASELINE_JSON_H

#include "profile/model/baseline.h"
#include "profile/util/json_slices.h"

#define BASELINE_KEY "baseline"

void baseline_json_write(FILE *file, const struct baseline *baseline);

/* Fills an empty baseline. Returns NULL, or what is wrong, which the caller frees. */
char *baseline_json_read(struct json_slice saved, struct baseline *baseline);

/* Whether its units are compressed, as those of a large build are. */
bool baseline_json_is_packed(struct json_slice saved);

#endif
