/* The report's sections, as the page has them. */
#ifndef CCPROF_RENDER_PAGE_SECTIONS_H
#define CCPROF_RENDER_PAGE_SECTIONS_H

#include "profile/render/page/subjects.h"

/* The page's name for each enum column_type. */
extern const char *const page_column_types[];

/* A list of what names.js calls Section. With `has_top`, no rows are left out for their size. The
 * caller owns it. */
json_t *page_sections_make(struct report *report, struct page_subjects *subjects, bool has_top);

#endif
