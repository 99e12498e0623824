/* A copy of a cargo project that stays built, with its incremental cache. Each trade is timed on
 * typical edits beside it, and so needs at most one more build. */
#ifndef CCPROF_TUNE_WARM_COPY_H
#define CCPROF_TUNE_WARM_COPY_H

#include "profile/tune/tuning.h"

struct warm_copy {
    struct tuning *tuning;
    struct build_side sides[2];
    struct experiment experiment;
    command_list commands;
    size_t fix_count; /* Of those that it has. */
};

/* Builds a plain one, which becomes the first configuration's clean build. It lasts until the
 * program ends. The runner says if it has had to stop. */
struct warm_copy *warm_copy_open(struct tuning *tuning);
void warm_copy_close(struct warm_copy *copy);

/* Verifies or rejects the trade, on top of all that is proved. */
void warm_copy_try(struct warm_copy *copy, struct candidate *trade);

#endif
