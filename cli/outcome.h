/* Writes the outcome of `diff`, `trend`, `try` or `tune` in the format that was asked for. */
#ifndef CCPROF_CLI_OUTCOME_H
#define CCPROF_CLI_OUTCOME_H

#include "cli/cli.h"
#include "profile/render/story.h"

/* The format that `name` gives, or else the end of `path`, or else the first; each may be NULL.
 * Exits unless it is among the `allowed`, which NULL ends. */
const char *outcome_format(const struct command *command, const char *const *allowed,
                           const char *name, const char *path);

#define OPTION_ALSO 'A'
#define ALSO_OPTION \
    { "also", required_argument, NULL, OPTION_ALSO }
#define ALSO_HELP "also write to FILE, in the format that its name ends in; may repeat\n"

/* Has outcome_write write this file too. Exits unless its end names one of the `allowed`. */
void outcome_add_file(const struct command *command, const char *const *allowed, const char *path);

/* `top` is as for verdict_write_github. It frees the story. */
void outcome_write(const char *format, const char *path, const json_t *outcome, struct story story,
                   size_t top);

#endif
