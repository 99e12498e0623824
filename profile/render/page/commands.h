/* The command of each unit, for its view. */
#ifndef CCPROF_RENDER_PAGE_COMMANDS_H
#define CCPROF_RENDER_PAGE_COMMANDS_H

#include "profile/query/report.h"

/* `words` has each word once, and `of` maps a unit's name and output, with a line feed between, to
 * its command as their indexes. The costliest units come first, while there is room. The caller
 * owns it. */
json_t *page_commands_make(const struct report *report);

#endif
