/* The few biggest costs of a build, each in a sentence, with a next step. A finding is about one
 * name, and has that name's total. It claims its rows, so that no other says the same again. */
#ifndef CCPROF_ANALYSE_FINDINGS_H
#define CCPROF_ANALYSE_FINDINGS_H

#include "profile/analyse/schedule.h"
#include "profile/model/cost_tree.h"

struct finding {
    struct row row;
    const char *kind;
    const char *summary; /* Names in these two stand between backquotes. */
    const char *advice;
    uint64_t whole_ns;          /* What its share is of. */
    uint64_t shared_ns;         /* The part of it that larger findings have too. */
    const struct name *name;    /* NULL if it is about processes. */
    const struct name *largest; /* Of the others that are blamed for parts of it, or NULL. */
    uint64_t largest_ns;
};

/* Fills `rows` with findings that live in the build's arena: unfinished units first, and then the
 * largest shares. */
void findings_make(table *rows, struct build *build, const struct names *names,
                   const struct schedule *schedule);

#endif
