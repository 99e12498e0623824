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

/* A part of a row's text, and the name that it stands for; or NULL. */
struct why_step {
    const struct name *name;
    uint32_t start;
    uint32_t size;
};

/* Two rows that read the same are apart if their steps are of different names. */
struct why_row {
    struct row row;
    const char *key; /* Its steps, and then its text if that is not a name's spelling. */
    size_t key_size;
    size_t step_count;
};

/* A row's text while it is written, one step after another. Zeroed, it is empty. */
struct why_way {
    char *text;
    VECTOR(struct why_step) steps;
};

struct size_step {
    const char *pass;
    uint32_t before;
    uint32_t after;
};

struct selection {
    struct names *names;
    const struct name *subject;
    struct map tables[WHY_TABLE_COUNT]; /* Of struct why_row. */
    size_t dropped[WHY_TABLE_COUNT];    /* Rows for which a vast build had no room. */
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

/* `separator` is left out before the first step. */
void why_way_add(struct why_way *way, const char *separator, const char *text,
                 const struct name *name);

struct why_step why_row_step(const struct why_row *row, size_t index);

/* These find or add a row of a selection's table: that of a name, as it is spelt; one of a single
 * step, whose name may be NULL; that of a way, which they free; and one like another table's. */
struct row *selection_row_of(struct map *rows, const struct name *name);
struct row *selection_row_called(struct map *rows, const char *text, const struct name *name);
struct row *selection_row_along(struct map *rows, struct why_way *way);
struct row *selection_row_like(struct map *rows, const struct why_row *other);

static inline void selection_charge(struct row *row, uint64_t count, uint64_t total_ns) {
    row->count += count;
    row->total_ns += total_ns;
}

const char *selection_kind_word(enum cost_kind kind);

#endif
