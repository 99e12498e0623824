/* The report as one page that needs nothing else. */
#ifndef CCPROF_REPORT_HTML_H
#define CCPROF_REPORT_HTML_H

#include "profile/report/charts.h"

void report_write_html(FILE *file, struct report *report, struct charts *charts);

/* Writes the start of a page that has the report's style and no data, as far as its heading. */
void html_begin_plain_page(FILE *file, const char *title);

#endif
