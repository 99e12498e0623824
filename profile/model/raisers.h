/* What raised a unit's peak of memory. The rows of one unit do not overlap, and leave out what the
 * compiler needs to start and to hold its own code. */
#ifndef CCPROF_MODEL_RAISERS_H
#define CCPROF_MODEL_RAISERS_H

#include "profile/model/build.h"

/* A unit keeps its largest rows, down to this size, and to this share of all that its peak rose by.
 */
#define MOST_RAISERS 6
#define SMALLEST_RAISER_BYTES (4 << 20)
#define LEAST_RAISER_PERCENT 4

struct name;

struct raiser {
    const char *name;
    const char *kind;
    const char *file; /* The user's line, or NULL. */
    uint32_t line;
    uint64_t bytes;
    /* A baseline lacks the rest. */
    const struct build_unit *unit;
    const struct name *what;  /* NULL for the two kinds below. */
    const struct name *asker; /* The user's declaration that needs it, or NULL. */
    const char *step;         /* The pass or the phase in which most of it was taken, or NULL. */
};

/* The largest comes first. */
typedef VECTOR(struct raiser) raiser_list;

/* A unit can have several tables, and the last that has rows is of its largest process. Keeps a
 * copy of those in `kept`, a map of raiser_list. */
void raisers_keep(struct map *kept, const raiser_list *rows);
/* Empty if it has none. */
raiser_list raisers_of(const struct map *kept, const struct build_unit *unit);

/* A copy whose items and texts are in the arena. Its items are never NULL. */
raiser_list raisers_copy(struct arena *arena, const raiser_list *rows);

/* "the header `<regex>`", for a sentence. */
const char *raiser_phrase(struct arena *arena, const struct raiser *raiser);

/* The kinds of a program that was seen only from outside, and of many small things together. */
#define RAISER_PROGRAM "program"
#define RAISER_REST "rest"

#endif
