/* The data behind the page of `diff`, `trend`, `try` or `tune`. */
#ifndef CCPROF_RENDER_PAGE_OUTCOMES_H
#define CCPROF_RENDER_PAGE_OUTCOMES_H

#include "profile/render/story.h"

/* What story.js calls a Story: its blocks, and what only the page shows of the outcome. The caller
 * owns it. */
json_t *page_outcome_make(const struct story *story, const json_t *outcome);

#endif
