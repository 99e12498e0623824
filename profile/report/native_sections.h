/* The rows of the sections about the compilers' own functions. */
#ifndef CCPROF_REPORT_NATIVE_SECTIONS_H
#define CCPROF_REPORT_NATIVE_SECTIONS_H

#include "profile/report/report.h"

void native_sections_fill_samples(struct report *report, table *rows);
void native_sections_describe_sampled(json_t *object, const struct row *row);
void native_sections_fill_unprobed(struct report *report, table *rows);
void native_sections_describe_unprobed(json_t *object, const struct row *row);

#endif
