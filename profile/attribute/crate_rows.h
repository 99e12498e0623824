/* A crate's rows: its macros and items, and which of the user's items asked for each function. An
 * item of the user's lies under the macro that generated it, or else under a place of its own. */
#ifndef CCPROF_ATTRIBUTE_CRATE_ROWS_H
#define CCPROF_ATTRIBUTE_CRATE_ROWS_H

#include "profile/model/costs.h"

struct crate_rows {
    struct names *names;
    struct cost_table *costs;
    struct map subjects;   /* The rows of items and macros, by the details of their scopes. */
    struct map owners;     /* The rows of places and macros, by name and side. */
    struct map requesters; /* By symbol. */
};

/* Adds the front end's rows. */
void crate_rows_begin(struct crate_rows *self, struct names *names, struct cost_table *costs);
const struct name *crate_rows_name_item(const struct crate_rows *crate, const char *path);
void crate_rows_free(struct crate_rows *self);

/* The row of the item or macro that a scope has as its detail, or 0. */
uint32_t crate_rows_find(const struct crate_rows *self, const char *detail);

/* Call it once the unit's symbols have their names, and before they are counted. */
void crate_rows_find_requesters(struct crate_rows *self);

/* The row that a symbol's function goes under. */
uint32_t crate_rows_requester_of(struct crate_rows *self, const struct symbol *symbol);

/* Finding instances and making their IR is not timed by function, so it is shared out among their
 * requesters by the size of that IR. Call it once the functions have their rows. */
void crate_rows_share_making(struct crate_rows *self);

#endif
