/* One way in which the two sides are not the same program, or may not be. */
#ifndef CCPROF_PROVE_DIFFERENCE_H
#define CCPROF_PROVE_DIFFERENCE_H

#include "profile/prove/object.h"
#include <jansson.h>

struct difference {
    const char *symbol;      /* As in an object; or the name of a file, a section or a crate. */
    const struct step *step; /* Where it was seen, or NULL. */
    const char *reason;
    bool is_certain; /* Otherwise it only could not be shown to be the same. */
    /* Where their code or data part ways; or NULL. */
    struct atom *atoms[2];
    uint64_t offset;
    const char *file; /* May be NULL. */
};

typedef VECTOR(struct difference) difference_list;

/* Its row of `differences`. With `is_detailed`, it asks binutils for the line and the code. */
json_t *difference_describe(const struct difference *difference, struct view *view, const char *top,
                            bool is_detailed);

#endif
