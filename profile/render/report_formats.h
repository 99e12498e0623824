/* A report in each of its plain formats. */
#ifndef CCPROF_RENDER_REPORT_FORMATS_H
#define CCPROF_RENDER_REPORT_FORMATS_H

#include "profile/query/report.h"
#include "profile/util/terminal.h"

void report_write_text(const struct terminal *terminal, struct report *report);
void report_write_json(FILE *file, struct report *report);
void report_write_csv(FILE *file, struct report *report);

#endif
