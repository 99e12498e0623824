/* The data behind the page's timeline: the processes, and the costliest scopes and headers inside
 * them. */
#ifndef CCPROF_RENDER_PAGE_TIMELINE_H
#define CCPROF_RENDER_PAGE_TIMELINE_H

#include "profile/render/page/subjects.h"

struct page_timeline {
    struct names *names; /* Set it before the first unit, and zero the rest. */
    VECTOR(struct inner_bar) bars;
    uint64_t least_ns; /* Any that costs less is left out. It rises as they come. */
};

void page_timeline_free(struct page_timeline *self);
void page_timeline_add_unit(struct page_timeline *self, const struct build_unit *summary,
                            const struct unit *unit);

/* The object that profile/render/page/timeline.js describes. `answers` are from page_answers_make.
 * The caller owns it. */
json_t *page_timeline_make(struct page_timeline *self, struct report *report,
                           struct page_subjects *subjects, const json_t *answers);

#endif
