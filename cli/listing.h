/* A source file with its counts in the margin. */
#ifndef CCPROF_CLI_LISTING_H
#define CCPROF_CLI_LISTING_H

#include "profile/counts/counts.h"

/* `name` is the file's path, or the end of it. `output_path` is as for output_open. Exits if it
 * cannot. */
void listing_write(const struct counts *counts, const char *name, const char *output_path);

#endif
