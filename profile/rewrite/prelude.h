/* Most of a parse is the standard library's headers. So those that the project uses are scanned and
 * precompiled once, for all units with the same options. A unit then sees more than it includes,
 * which does no harm: a need counts only if the unit's own includes meet it. */
#ifndef CCPROF_REWRITE_PRELUDE_H
#define CCPROF_REWRITE_PRELUDE_H

#include "profile/rewrite/fact_reader.h"

struct prelude {
    word_list words; /* Those of the scanner's command that bear on it. */
    size_t units;
    bool is_tried;
    const char *path; /* NULL unless it has been made. */
};

/* Counts the unit for the prelude that suits its command, in a map of those. NULL for C. */
struct prelude *prelude_join(struct map *preludes, const struct code_unit *unit,
                             const word_list *command);

/* Makes it if that pays and has not been tried. Returns its path, or NULL. */
const char *prelude_make(struct prelude *self, struct fact_reader *reader,
                         const struct code_unit *unit);

/* Adds the files that the unit reads, and that the scanner passed over in the prelude. */
void prelude_complete(const struct codebase *codebase, struct code_unit *unit);

#endif
