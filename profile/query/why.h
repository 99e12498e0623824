/* The answer to `ccprof why`, as one JSON object: a second reading of the cost tables, for the rows
 * of one name. */
#ifndef CCPROF_QUERY_WHY_H
#define CCPROF_QUERY_WHY_H

#include "profile/query/selection.h"

#include <jansson.h>

struct why_table {
    const char *key;
    const char *title;
    const char *heading;
};

/* Ends with a NULL key. */
extern const struct why_table why_tables[];

/* `subjects` are the names that match. If they are spelled in several ways, the answer lists them.
 * `top` is the most rows in a table, or 0 for all. */
json_t *why_answer(struct analysis *analysis, struct build *build, const table *subjects,
                   size_t top);

struct why_form {
    size_t top;
    bool is_headed; /* Its reader shows the name's cost and place, and needs no notes on them. */
    /* Makes the list of one of why_tables from its rows, each a struct why_row. */
    json_t *(*describe)(void *context, size_t which, const table *rows);
    void *context;
};

/* The answer for one of the selections that selections_make gave. */
json_t *why_explain(struct selection *self, const struct analysis *analysis, struct build *build,
                    struct why_form form);

#endif
