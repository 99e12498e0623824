/* The lines of source around each place, for --sources. They are read as they are now. */
#ifndef CCPROF_RENDER_PAGE_SOURCES_H
#define CCPROF_RENDER_PAGE_SOURCES_H

#include "profile/query/report.h"

/* An object from a file to what source.js calls its SourceData, for the first rows of each of the
 * `shown` sections. A file that has changed since the recording has no lines, and gets a warning.
 * The caller owns it. */
json_t *page_sources_make(struct report *report, const char *folder, const json_t *shown);

#endif
