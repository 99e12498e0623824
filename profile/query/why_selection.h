/* The rows that `why` says of some names, summed from one more reading of the cost tables. */
#ifndef CCPROF_QUERY_WHY_SELECTION_H
#define CCPROF_QUERY_WHY_SELECTION_H

#include "profile/graph/analysis.h"
#include "profile/query/selection.h"

/* One for each subject. The caller frees the list, and each selection with selection_free. */
selection_list selections_make(struct analysis *analysis, struct build *build,
                               const table *subjects);

#endif
