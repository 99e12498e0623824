/* The builds that `diff` and `trend` compare. What cannot be compared ends the program. */
#ifndef CCPROF_CLI_COMPARED_BUILDS_H
#define CCPROF_CLI_COMPARED_BUILDS_H

#include "profile/compare/gates.h"
#include "profile/compare/row_changes.h"

void compared_builds_load(struct baseline *baseline, const char *path);

/* The verdict, which the caller owns. */
json_t *compared_builds_compare(struct baseline *const sides[2], const char *const paths[2],
                                const struct gates *gates);

/* The same, with the rows of a section unless `changes` is NULL. */
json_t *compared_builds_compare_rows(struct baseline *const sides[2], const char *const paths[2],
                                     const struct gates *gates, struct row_changes *changes);
void compared_builds_load_rows(struct row_changes *changes, enum side side, const char *path);

#endif
