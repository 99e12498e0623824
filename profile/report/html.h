/* The report as one page, which needs no network. */
#ifndef CCPROF_REPORT_HTML_H
#define CCPROF_REPORT_HTML_H

#include "profile/report/flames.h"
#include "profile/report/page_timeline.h"

struct page {
    struct flames flames;
    struct page_timeline timeline;
    bool has_sources;
    bool has_top; /* The user chose how many rows it has, and its size does not. */
};

/* Has the report, which is yet to be loaded, fill the page. */
void page_init(struct page *page, struct report *report);
void page_free(struct page *page);

void report_write_html(FILE *file, struct report *report, struct page *page);

/* All up to the body of a page in the same style. */
void html_write_head(FILE *file, const char *title);

#endif
