/* Counts in the formats of other tools. In a name, a tab or a line's end becomes a space. */
#ifndef CCPROF_COUNTS_COUNT_EXPORTS_H
#define CCPROF_COUNTS_COUNT_EXPORTS_H

#include "profile/counts/counts.h"

#include <stdio.h>

void counts_write_lines(FILE *file, const struct counts *counts);
void counts_write_counters(FILE *file, const struct counts *counts);
void counts_write_lcov(FILE *file, const struct counts *counts);
void counts_write_sample_profile(FILE *file, const struct counts *counts);

#endif
