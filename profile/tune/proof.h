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
    /* For cargo: the edits that were timed, and by its key each step's part of what they save. */
    typical_edit_list edits;
    struct map edit_savings;
    double scale; /* Of the recording's times to these. */
};

enum proof_depth {
    PROOF_TIME_ONLY, /* Another program is then no objection. */
    PROOF_WHOLE,     /* Also in a built folder, and after an edit. */
};

/* The runner says if it has had to stop. Its edits last until the program ends. */
struct proof proof_make(struct tuning *tuning, struct configuration *configuration,
                        const candidate_list *candidates, enum proof_depth depth);
void proof_free(struct proof *proof);

#endif
