/* Units that take the place of others. Their parts do not correspond, so they are compared as a
 * whole. */
#ifndef CCPROF_COMPARE_REPLACEMENT_H
#define CCPROF_COMPARE_REPLACEMENT_H

#include "profile/compare/pairing.h"

/* Where several meet, the last names them all. */
enum replacement_kind {
    REPLACED_BY_MOVING, /* A file was split, or files were merged. */
    REPLACED_BY_PRECOMPILING,
    REPLACED_BY_UNITY,
    REPLACED_BY_VERSION /* Of a crate. */
};

struct replacement {
    enum replacement_kind kind;
    const struct unit_pair *root; /* The unit that best stands for it. */
    VECTOR(const struct unit_pair *) members;
    /* The members' time. Each part is the mean of its instances. */
    struct baseline_unit sums[2];
};

typedef VECTOR(struct replacement) replacement_list;

/* Marks the pairs that it takes. */
replacement_list replacements_find(struct baseline *const sides[2], unit_pairs *pairs);
void replacements_free(replacement_list *replacements);

#endif
