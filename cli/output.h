/* Where a result goes: stdout, or the file that -o names. A file is replaced only once the whole
 * result is written, and one that ends in .gz is compressed. Failures end the program. */
#ifndef CCPROF_OUTPUT_H
#define CCPROF_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output {
    FILE *file;
    const char *path; /* NULL for stdout. */
    char *temporary;
};

/* `path` may be NULL or "-" for stdout. */
struct output output_open(const char *path);
void output_close(struct output *output);

/* The terminal's width if the output is one; otherwise $COLUMNS, or a width fit for a log. */
unsigned output_width(const struct output *output);
bool output_takes_colour(const struct output *output);

#endif
