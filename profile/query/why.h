/* The answer to `ccprof why`, as one JSON object: a second reading of the cost tables, for the rows
 * of one name. */
#ifndef CCPROF_QUERY_WHY_H
#define CCPROF_QUERY_WHY_H

#include "profile/graph/analysis.h"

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

/* An array with the answer for each of these different names, from one reading. */
json_t *why_answer_each(struct analysis *analysis, struct build *build, const table *subjects,
                        size_t top);

#endif
