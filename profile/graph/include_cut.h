/* The fewest of the user's `#include` lines without which no unit would read a header: a minimum
 * cut. */
#ifndef CCPROF_GRAPH_INCLUDE_CUT_H
#define CCPROF_GRAPH_INCLUDE_CUT_H

#include "profile/graph/include_graph.h"

/* The lines' names, as near to the header as can be. Empty if no lines of the user's can do it.
 * Free the items. */
table include_cut_find(const struct include_graph *graph, const struct names *names,
                       const struct name *header);

#endif
