/* Chooses the cuts that save the most for the lines that they change. */
#ifndef CCPROF_REWRITE_SEARCH_H
#define CCPROF_REWRITE_SEARCH_H

#include "profile/rewrite/codebase.h"

struct choice {
    struct cut *cut;
    VECTOR(size_t) needs; /* The indexes of earlier choices. */
};

struct choices {
    VECTOR(struct choice) accepted;
    VECTOR(struct cut *) refused; /* Each would save much, but an unbuilt file may need it. */
    bool is_cut_short;
};

/* It leaves the accepted cuts on. */
struct choices search_cuts(struct codebase *self, double budget_ns);

/* As in struct rewrite. */
const char *search_kind(const struct cut *cut);

#endif
