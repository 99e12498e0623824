/* Applies fixes to a copy of the project as their user would, builds that with the build's own tool
 * beside a plain copy, and compares the two. */
#ifndef CCPROF_TUNE_PROOF_H
#define CCPROF_TUNE_PROOF_H

#include "profile/tune/objection.h"
#include "profile/tune/tuning.h"

struct proof {
    struct objection objection; /* It has no reason if they hold. */
    const char *symbol;         /* That differs, or NULL. */
    struct candidate *culprit;  /* NULL unless that is plain to see. */
    struct gain gain;
    bool has_less_work;
    struct price prices[2];
    struct map savings; /* A double for each recorded step, by its key: its time, less what it now
                           takes. */
    double scale;       /* Of the recording's times to these. */
};

enum proof_depth {
    PROOF_TIME_ONLY,
    PROOF_WHOLE, /* Also in a built folder, after an edit, and by the user's check. */
};

/* The runner says if it has had to stop. Free its savings. */
struct proof proof_make(struct tuning *tuning, struct configuration *configuration,
                        const candidate_list *candidates, enum proof_depth depth);

#endif
