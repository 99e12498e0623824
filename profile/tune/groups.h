/* Compiles that could share a precompiled header or a batch. */
#ifndef CCPROF_TUNE_GROUPS_H
#define CCPROF_TUNE_GROUPS_H

#include "profile/tune/tuning.h"

struct member_compile {
    struct target *target;
    struct step *recorded;
    struct step *step; /* As it now is. */
};

typedef VECTOR(struct member_compile) compile_group;

/* A map of compile_group: those with one compiler, language and flags. With `across_targets`, they
 * may differ in warnings and in the folders of headers. */
struct map groups_find(struct tuning *tuning, bool across_targets);
void groups_free(struct map *groups);

/* Why the target's compiles cannot be changed; or NULL. */
const char *groups_refusal(const struct tuning *tuning, const struct target *target);

#endif
