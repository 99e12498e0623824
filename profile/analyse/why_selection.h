/* The rows that `why` says of some names, summed from one more reading of the cost tables. */
#ifndef CCPROF_ANALYSE_WHY_SELECTION_H
#define CCPROF_ANALYSE_WHY_SELECTION_H

#include "profile/analyse/analysis.h"

/* In the order of why_tables. */
enum {
    WHY_UNITS,
    WHY_INCLUDERS,
    WHY_CUT,
    WHY_NEEDERS,
    WHY_BROUGHT,
    WHY_RERUNS,
    WHY_CHAINS,
    WHY_STACKS,
    WHY_SIDES,
    WHY_HEADERS,
    WHY_PLACES,
    WHY_MACROS,
    WHY_TEMPLATES,
    WHY_CONSTANTS,
    WHY_FUNCTIONS,
    WHY_ITEMS,
    WHY_PHASES,
    WHY_PASSES,
    WHY_CODEGEN_UNITS,
    WHY_DETAILS,
    WHY_INSTANCES,
    WHY_SAMPLES,
    WHY_TABLE_COUNT
};

struct selection {
    struct names *names;
    const struct name *subject;
    struct map tables[WHY_TABLE_COUNT];
    table instances;
    uint64_t selected_until; /* Counting the rows of all tables. */
};

typedef VECTOR(struct selection *) selection_list;

/* One for each subject. The caller frees the list, each selection and its tables. */
selection_list selections_make(struct analysis *analysis, struct build *build,
                               const table *subjects);

void selection_charge(struct map *rows, const char *name, uint64_t count, uint64_t total_ns);

const char *selection_kind_word(enum cost_kind kind);

#endif
