/* A crate's time by what an incremental cache can and cannot spare, and the sums of that for a
 * build that ran crates again. */
#ifndef CCPROF_GRAPH_CRATE_TIMES_H
#define CCPROF_GRAPH_CRATE_TIMES_H

#include "profile/graph/reasons.h"
#include "profile/model/costs.h"

enum crate_part {
    PART_EXPANSION,
    PART_CACHE,
    PART_CHECKS,
    PART_METADATA,
    PART_INSTANCES,
    PART_CODEGEN,
    PART_LINK,
    PART_START,
    PART_SCRIPTS,
    PART_WAITING,
    PART_CARGO,
    PART_UNNAMED,
    CRATE_PART_COUNT
};

extern const char *const crate_part_names[CRATE_PART_COUNT];

struct crate_time {
    uint64_t ns[CRATE_PART_COUNT];
    /* Its codegen units that were redone to the same code as before; and their time, less the part
     * that debug_cost has. */
    uint32_t same_codegen_units;
    uint64_t same_code_ns;
    /* The back end's time on the items of other crates of the user's, and the costliest of those.
     */
    uint64_t borrowed_ns;
    const struct name *most_borrowed;
    uint64_t most_borrowed_ns;
};

/* `times` is a map of struct crate_time. */
void crate_times_add(struct map *times, const struct names *names, const struct cost_table *costs);

/* NULL unless the unit is a crate. */
const struct crate_time *crate_times_of(const struct map *times, const struct build_unit *unit);

struct rebuild_split {
    uint64_t ns[CRATE_PART_COUNT];
    uint64_t downstream_ns[CRATE_PART_COUNT]; /* The part of that in crates that only follow. */
    uint64_t total_ns;
    uint64_t all_downstream_ns;
    uint32_t crates;
    uint32_t downstream_crates;
};

/* Of all that cargo ran. All is 0 unless some crate of the user's had been built before. */
struct rebuild_split crate_times_split(const struct map *times, const struct build *build,
                                       const struct job_graph *graph,
                                       const struct reasons *reasons);

#endif
