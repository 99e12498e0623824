/* Dependencies that a package of the user's lists, and that none of its sources names. */
#ifndef CCPROF_TUNE_UNUSED_CRATES_H
#define CCPROF_TUNE_UNUSED_CRATES_H

#include "profile/tune/tune.h"

/* Whether that is so for all that need it, and each lists it on one line. Then it adds the edits
 * that remove those. */
bool unused_crate_find(struct tune *tune, const struct package *package, line_edit_list *edits);

#endif
