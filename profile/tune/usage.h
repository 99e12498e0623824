/* What each compile spends on things that others have too: headers, instances and inline functions.
 * Fixes are chosen by it. */
#ifndef CCPROF_TUNE_USAGE_H
#define CCPROF_TUNE_USAGE_H

#include "profile/replay/plan.h"
#include "profile/toolchain/compilers.h"

typedef VECTOR(struct shared_item *) item_list;

struct shared_item {
    const char *path;     /* NULL unless it is a header. */
    const char *spelling; /* As people say it, such as `<regex>`. */
    bool is_library;
    bool is_unguarded;  /* Some unit has read it twice. */
    item_list included; /* By a library's header. */
};

struct spending {
    struct shared_item *item;
    double share; /* Of the unit's time. */
};

/* An `#include` in a file of the user's. */
struct inclusion {
    struct shared_item *includer; /* NULL for the source. */
    struct shared_item *header;
};

struct unit_usage {
    VECTOR(struct spending) spendings;
    VECTOR(struct inclusion) inclusions;
    double start_share; /* Before and after the compiler's own work. */
    double
        remedy_shares[MOST_REMEDIES]; /* Of the work that each of its compiler's remedies is for. */
};

struct usage {
    struct recorded *loading;
    struct view *view;
    struct map items;
    struct map edges;
    struct map units; /* By their outputs. */
};

/* Has `usage` take in the recording while it is loaded, in place of what it knew of those units.
 * `view` is as for plan_load. */
void usage_watch(struct usage *usage, struct recorded *recorded, struct view *view);

/* Never NULL. */
const struct unit_usage *usage_of(const struct usage *usage, const struct step *step);

#endif
