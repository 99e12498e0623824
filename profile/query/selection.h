/* The rows that `why` says of one name. */
#ifndef CCPROF_QUERY_SELECTION_H
#define CCPROF_QUERY_SELECTION_H

#include "profile/graph/analysis.h"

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
    WHY_CALLERS,
    WHY_CALLEES,
    WHY_SCOPES,
    WHY_TABLE_COUNT
};

struct size_step {
    const char *pass;
    uint32_t before;
    uint32_t after;
};

struct selection {
    struct names *names;
    const struct name *subject;
    struct map tables[WHY_TABLE_COUNT];
    size_t dropped[WHY_TABLE_COUNT]; /* Rows for which a vast build had no room. */
    table instances;
    /* Of the instance that grew largest in any unit. */
    VECTOR(struct size_step) sizes;
    struct arena texts;
    uint32_t largest_size;
    const struct build_unit *largest_in;
    uint64_t selected_until; /* Counting the rows of all tables. */
};

typedef VECTOR(struct selection *) selection_list;

struct selector {
    struct names *names;
    struct selection **of_name; /* By its index. */
    uint32_t name_count;
    selection_list all;
    uint64_t rows_seen;
    size_t tables_seen;
};

/* NULL unless the name, which may be NULL, is a subject. */
static inline struct selection *selection_of(const struct selector *self, const struct name *name) {
    return name && name->index < self->name_count ? self->of_name[name->index] : NULL;
}

void selection_free(struct selection *selection);

void selection_charge(struct map *rows, const char *name, uint64_t count, uint64_t total_ns);

const char *selection_kind_word(enum cost_kind kind);

#endif
