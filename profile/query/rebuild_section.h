/* The section on where a cargo rebuild's time went. */
#ifndef CCPROF_QUERY_REBUILD_SECTION_H
#define CCPROF_QUERY_REBUILD_SECTION_H

#include "profile/query/report.h"

void rebuild_section_fill(struct report *report, table *rows);
void rebuild_section_describe(json_t *object, const struct row *row);

#endif
