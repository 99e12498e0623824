/* How often each function and source location of counted programs ran, summed over their runs. */
#ifndef CCPROF_COUNTS_COUNTS_H
#define CCPROF_COUNTS_COUNTS_H

#include "include/count_format.h"
#include "profile/counts/counted.h"
#include "profile/model/build.h"

/* Whether `path` is a file of counts, or a folder with one. */
bool counts_are_in(const char *path);

/* Reads those at `path`, if there are any. What is left out becomes a warning of the build. */
void counts_load(struct counts *counts, const char *path, struct build *build);
void counts_free(struct counts *counts);

/* The places of one function, with their counts, by path, line and column. Free the items. */
counted_places counts_places_of(const struct counted_function *function);

/* Leaves one place for each line. */
void counts_keep_lines(counted_places *places);

#endif
