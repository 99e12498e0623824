/* What each `#include` line of the user's would save if it went. A header costs nothing where it
 * is skipped, so a line saves only the files that it dominates: those to which no other way leads.
 */
#ifndef CCPROF_GRAPH_INCLUDE_GRAPH_H
#define CCPROF_GRAPH_INCLUDE_GRAPH_H

#include "profile/model/costs.h"

struct include_graph {
    struct map edges;          /* Those of all units. */
    struct map cuts;           /* Of struct include_cut, by header and line. */
    name_figures file_numbers; /* In the unit that is being added. */
};

struct include_edge {
    const struct name *includer;
    const struct name *header;
    const struct name *line; /* NULL unless it is the user's. */
    uint32_t number;
    bool is_in_source;
    struct row row; /* Its units, and what the visits that it began cost. */
    uint64_t visits;
};

/* What one line does for one header, in the units where no other way leads to it. */
struct include_cut {
    const struct name *header;
    const struct name *line;
    uint64_t removed_ns; /* Of the header's own time. */
    /* Of the line's saving: where nothing is seen to need what would go, and where only the header
     * that has the line does. */
    uint64_t unneeded_ns;
    uint64_t movable_ns;
};

void include_graph_init(struct include_graph *graph);
void include_graph_free(struct include_graph *graph);

/* Also gives the names of the lines their totals, and those of the headers their repeated time. */
void include_graph_add(struct include_graph *graph, struct names *names,
                       const struct cost_table *costs);

/* That of the line without which the most of a header's time would go. Zeroed if there is none. */
struct include_cut include_graph_best_cut(const struct include_graph *graph,
                                          const struct name *header);

#endif
