/* The rows of declarations and macros, and which of them asked for a time or a function. */
#ifndef CCPROF_ATTRIBUTE_PLACES_H
#define CCPROF_ATTRIBUTE_PLACES_H

#include "profile/model/costs.h"

/* The first rows are the unit and its two sides, as in enum compiler_end. The includes follow.
 */
#define FIRST_INCLUDE COMPILER_END_COUNT

#define RECENT_FILES 127

struct definition {
    const struct unit_place *place;
    /* The user's that brought it in, through any of a library's; or a library's variable that
     * nothing uses. */
    const struct unit_definition *root;
};

struct places {
    struct names *names;
    struct cost_table *costs;
    VECTOR(struct placed_span) spans;
    struct map rows;        /* Outside the includes, by place and side. */
    struct map definitions; /* By symbol. */
    struct name *precompiled;
    struct {
        const char *path;
        const struct name *file;
    } recent_files[RECENT_FILES];
};

/* The table must have its includes, and no more. */
void places_add_rows(struct places *places, struct names *names, struct cost_table *costs);
void places_free(struct places *places);

/* The file of a place that one of the unit's records has. */
const struct name *places_file(struct places *places, const struct unit_place *place);

/* Sets the requester, the line and the header of a row of the front end that began then. */
void places_find_requester(const struct places *places, uint64_t time_ns, struct cost *row);

/* The row that a definition's costs go under on that side. It may be NULL. */
uint32_t places_row_of(struct places *places, const struct unit_definition *definition,
                       enum compiler_end side);

#endif
