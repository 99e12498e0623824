/* The data behind the page's timeline: the processes, and the longest scopes and headers inside
 * them. */
#ifndef CCPROF_RENDER_PAGE_TIMELINE_H
#define CCPROF_RENDER_PAGE_TIMELINE_H

#include "profile/query/report.h"

struct page_timeline {
    VECTOR(struct inner_bar) bars;
    uint64_t shortest_ns; /* Any shorter is left out. It rises as they come. */
};

void page_timeline_free(struct page_timeline *self);
void page_timeline_add_unit(struct page_timeline *self, const struct unit *unit);

/* The object that profile/render/page/timeline.js describes. The caller owns it. */
json_t *page_timeline_make(struct page_timeline *self, const struct report *report);

#endif
