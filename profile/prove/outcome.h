/* A judgement as one JSON object, which every format prints. */
#ifndef CCPROF_PROVE_OUTCOME_H
#define CCPROF_PROVE_OUTCOME_H

#include "profile/prove/judge.h"

#define TRY_VERSION 1

json_t *outcome_of_judgement(const struct question *question, struct judgement *judgement,
                             bool fails_if_changed);

/* "improved", "regressed" or "unchanged". */
const char *outcome_verdict(const struct timing *timing);

/* The rows of `differences`. */
json_t *outcome_differences(struct judgement *judgement, const char *top);

#endif
