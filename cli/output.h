/* Where a result goes: stdout, or the file that -o names. A file is replaced only once the whole
 * result is written, and keeps its permissions. One that ends in .gz is compressed. Failures end
 * the program. */
#ifndef CCPROF_CLI_OUTPUT_H
#define CCPROF_CLI_OUTPUT_H

#include "profile/model/build.h"
#include "profile/util/terminal.h"

struct output {
    FILE *file;
    const char *path; /* NULL for stdout. */
    char *target;     /* The file that is to be replaced, or NULL. */
};

/* Whether `path`, which may be NULL, ends so, before any `.gz`. */
bool output_is_named(const char *path, const char *suffix);

/* Whether -o names a file for the outcome, in a command whose -o also takes a folder. */
bool output_is_document(const char *path);

/* Names a file or a recording that the command reads, and that its output must not replace. */
void output_protect(const char *input);
void output_protect_build(const char *profile, const struct build *build);
/* For an output that output_open does not open. */
void output_refuse_input(const char *path);

/* `path` may be NULL or "-" for stdout. */
struct output output_open(const char *path);
void output_close(struct output *output);

/* Its width is the terminal's if the output is one, or else $COLUMNS, or one fit for a log. */
struct terminal output_terminal(const struct output *output);

#endif
