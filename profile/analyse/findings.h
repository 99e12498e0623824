/* The few biggest costs of a build, each in a sentence, with a next step. A finding states only
 * what the recording shows. Names in its sentences stand between backquotes. */
#ifndef CCPROF_FINDINGS_H
#define CCPROF_FINDINGS_H

#include "profile/analyse/analysis.h"
#include "profile/analyse/schedule.h"

struct finding {
    struct row row;
    const char *kind;
    const char *summary;
    const char *advice;
    uint64_t whole_ns; /* What its share is of. */
};

/* Fills `rows` with findings that live in the build's arena: unfinished units first, and then the
 * largest shares. The functions must be named. */
void findings_make(table *rows, struct build *build, const struct analysis *analysis,
                   const struct schedule *schedule);

#endif
