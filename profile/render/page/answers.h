/* The evidence in a name's view: what `why` says of it, and the graph of includes. */
#ifndef CCPROF_RENDER_PAGE_ANSWERS_H
#define CCPROF_RENDER_PAGE_ANSWERS_H

#include "profile/render/page/subjects.h"

/* An object from a subject's number to what names.js calls its Answer, for as many of the costliest
 * names of each kind as fit. With `has_top`, their size does not count, and the report says how
 * many rows a list has. It reads the build again. The caller owns it. */
json_t *page_answers_make(struct report *report, struct page_subjects *subjects, bool has_top);

/* Whether the page explains the name, which may be NULL. */
bool page_answers_have(const json_t *answers, const struct page_subjects *subjects,
                       const struct name *name);

/* What includes.js calls IncludeData. The caller owns it. */
json_t *page_answers_includes(const struct report *report, struct page_subjects *subjects,
                              bool has_top);

#endif
