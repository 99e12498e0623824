/* Whether the two sides are the same program. Objects are compared as they were really made, and
 * those that differ then at each further level, until one shows them to be the same or none is
 * left. */
#ifndef CCPROF_PROVE_SAMENESS_H
#define CCPROF_PROVE_SAMENESS_H

#include "profile/prove/difference.h"
#include "profile/replay/experiment.h"

/* Each is worse than the one before. */
enum sameness {
    SAMENESS_IDENTICAL,
    SAMENESS_EQUIVALENT,
    SAMENESS_UNKNOWN,
    SAMENESS_CHANGED
};

extern const char *const sameness_names[];

struct program_verdict {
    enum sameness sameness;
    difference_list differences; /* The certain ones first. */
};

/* `changed` has the files that differ. */
struct program_verdict sameness_judge(struct experiment *experiment, const word_list *changed);

/* Whether the real objects of a pair of compiles are at hand, and the same. */
bool sameness_of_objects(struct experiment *experiment, const struct step_pair *pair);

#endif
