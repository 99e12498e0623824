/* The few biggest costs of a build, each in a sentence, with a next step. A finding is about one
 * name, and has that name's total. It claims its rows, so that no other says the same again. */
#ifndef CCPROF_ANALYSE_FINDINGS_H
#define CCPROF_ANALYSE_FINDINGS_H

#include "profile/analyse/analysis.h"
#include "profile/analyse/schedule.h"
#include "profile/tools/languages.h"

/* In a tiny build, less than this is only the compiler warming up. */
#define SHORTEST_FINDING_NS 20000000

struct share {
    const struct name *name; /* Or NULL. */
    uint64_t ns;
};

/* What a name's time is made of. */
struct composition {
    struct share blamed; /* The largest of the others that are blamed for parts of it. */
    struct share largest[COST_KIND_COUNT];
    uint64_t self_ns[COST_KIND_COUNT];
    uint64_t remedies_ns[MOST_REMEDIES];
};

struct finding {
    struct row row;
    const char *kind;
    const char *summary; /* Names in these two stand between backquotes. */
    const char *advice;
    uint64_t whole_ns;  /* What its share is of. */
    uint64_t shared_ns; /* The part of it that the findings before it have too. */
    uint64_t saving_ns;
    bool is_guess;    /* The recording does not show how much the advice can remove. */
    const char *file; /* The user's line to edit, or NULL. */
    uint32_t line;
    uint64_t line_ns;        /* What that line pays, if it is only a part; or 0. */
    const struct name *name; /* NULL if it is about processes, or the system headers. */
    bool is_system_headers;
    bool cuts_across; /* It has no rows to claim, and other findings may have some of its time. */
    bool is_rest;     /* It is what the others leave of a unit. */
};

struct finding *findings_add(table *rows, struct build *build, struct finding finding);

/* Fills `rows` with findings that live in the build's arena: unfinished units first, and then the
 * largest savings. */
void findings_make(table *rows, struct build *build, const struct analysis *analysis,
                   const struct schedule *schedule);

#endif
