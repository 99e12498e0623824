/* Lays a build's processes out on lanes, so that on each lane they nest. */
#ifndef CCPROF_RENDER_EXPORT_LANES_H
#define CCPROF_RENDER_EXPORT_LANES_H

#include "profile/model/build.h"

struct lane_place {
    uint32_t lane;
    uint32_t depth;
};

/* Returns each process's place, by its index, which the caller frees. A job's steps share its lane;
 * a process that runs several jobs at once has a lane to itself. */
struct lane_place *lanes_assign(const struct build *build, uint32_t *lane_count);

#endif
