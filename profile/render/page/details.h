/* What the page shows of each name: the answer of `why`, a unit's command, and lines of source. */
#ifndef CCPROF_RENDER_PAGE_DETAILS_H
#define CCPROF_RENDER_PAGE_DETAILS_H

#include "profile/query/report.h"

/* An object from each kind of view to a list of [name, answer], for as many of the costliest names
 * as fit. It reads the build again. The caller owns it. */
json_t *page_details_answers(struct report *report);

/* `words` has each word once, and `of` maps a unit's name and output, with a line feed between, to
 * its command as their indexes. */
json_t *page_details_commands(const struct report *report);

/* Adds the lines around a row's `file` and `line` to `sources`: by file, and in that by number. */
void page_details_add_source(json_t *sources, const char *folder, const json_t *row);

#endif
