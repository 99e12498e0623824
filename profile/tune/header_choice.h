/* Which headers to precompile for some compiles. */
#ifndef CCPROF_TUNE_HEADER_CHOICE_H
#define CCPROF_TUNE_HEADER_CHOICE_H

#include "profile/tune/tuning.h"

struct header_choice {
    word_list headers;   /* `<vector>`, or a whole path. Free the items. */
    word_list own_files; /* All of the user's that it holds. Likewise. */
    double making_ns;
    double predicted_ns; /* Less that. */
};

/* `owner` makes it with its own flags, so one of its compiles must read each header. */
struct header_choice header_choice_make(struct tuning *tuning, const step_list *users,
                                        const struct target *owner, bool with_own);

void header_choice_free(struct header_choice *choice);

#endif
