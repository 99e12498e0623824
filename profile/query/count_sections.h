/* The rows of a report's sections on counts. */
#ifndef CCPROF_QUERY_COUNT_SECTIONS_H
#define CCPROF_QUERY_COUNT_SECTIONS_H

#include "profile/query/report.h"

void count_sections_fill_lines(struct report *report, table *rows);
void count_sections_fill_functions(struct report *report, table *rows);
void count_sections_fill_never_ran(struct report *report, table *rows);

void count_sections_describe_line(json_t *object, const struct row *row);
void count_sections_describe_function(json_t *object, const struct row *row);
void count_sections_describe_never_ran(json_t *object, const struct row *row);

#endif
