/* The data behind the timeline's tracks of memory. */
#ifndef CCPROF_RENDER_PAGE_MEMORY_TRACK_H
#define CCPROF_RENDER_PAGE_MEMORY_TRACK_H

#include "profile/query/report.h"

/* The object that profile/render/page/memory.js describes. The caller owns it. */
json_t *memory_track_make(const struct report *report);

#endif
