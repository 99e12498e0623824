/* Reads one file of counts. */
#ifndef CCPROF_COUNTS_COUNT_FILE_H
#define CCPROF_COUNTS_COUNT_FILE_H

#include "profile/counts/counted.h"

/* Whether a file that may have any name starts as these do. */
bool count_file_has_magic(const char *path);

/* Adds its whole blocks to `files` and `builds`. Returns NULL, or why some were left out. */
const char *count_file_read(const char *path, struct counts *counts);

#endif
