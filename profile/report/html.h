/* The report as one page that needs nothing else. */
#ifndef CCPROF_REPORT_HTML_H
#define CCPROF_REPORT_HTML_H

#include "profile/report/charts.h"

void report_write_html(FILE *file, struct report *report, struct charts *charts);

#endif
