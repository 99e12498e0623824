/* A report or a story as one page, which needs no network. */
#ifndef CCPROF_RENDER_PAGE_PAGE_H
#define CCPROF_RENDER_PAGE_PAGE_H

#include "profile/render/page/flames.h"
#include "profile/render/page/timeline.h"
#include "profile/render/story.h"

struct page {
    struct flames flames;
    struct page_timeline timeline;
    bool has_sources;
    bool has_top; /* The user chose how many rows it has, and its size does not. */
};

/* Has the report, which is yet to be loaded, fill the page. */
void page_init(struct page *page, struct report *report);
void page_free(struct page *page);

void page_write_report(FILE *file, struct report *report, struct page *page);
void page_write_story(FILE *file, const struct story *story, const json_t *outcome);

#endif
