/* Whether sources that are compiled in a new way still make the same program. */
#ifndef CCPROF_TUNE_SAMENESS_H
#define CCPROF_TUNE_SAMENESS_H

#include "profile/tune/assembly.h"

/* Compares the sources as they were with `changed`, which has them all. Returns NULL, or the first
 * difference in words. Sets `is_to_blame` for the sources that have one, where that can be told. */
const char *sameness_object(struct arena *arena, const struct fingerprint *const *sources,
                            size_t count, const struct fingerprint *changed, bool *is_to_blame);

/* What several sources define. Zeroed, it has none. */
struct union_of_prints {
    struct map prints;
};

/* Adds the source, unless it surely cannot share a unit with the others. Returns NULL, or the
 * symbol that clashes. */
const char *sameness_join(struct union_of_prints *others, const struct fingerprint *source);

#endif
