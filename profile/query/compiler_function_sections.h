/* The rows of the sections about the compilers' own functions. */
#ifndef CCPROF_QUERY_COMPILER_FUNCTION_SECTIONS_H
#define CCPROF_QUERY_COMPILER_FUNCTION_SECTIONS_H

#include "profile/query/report.h"

void compiler_function_sections_fill_samples(struct report *report, table *rows);
void compiler_function_sections_describe_sampled(json_t *object, const struct row *row);
void compiler_function_sections_fill_unprobed(struct report *report, table *rows);
void compiler_function_sections_describe_unprobed(json_t *object, const struct row *row);

#endif
