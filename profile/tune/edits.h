/* Edits to the user's files, which are made only on copies and as a patch. */
#ifndef CCPROF_TUNE_EDITS_H
#define CCPROF_TUNE_EDITS_H

#include "profile/tune/tune.h"

#include <stdio.h>

/* Makes a folder that holds each of the user's files under its whole path: a link to it, or a copy
 * with the edits, in which each line keeps its number. Returns NULL if that fails. */
const char *edits_make_tree(struct tune *tune, const line_edit_list *edits);

/* Such a copy's text, which the caller frees; or NULL if the file cannot be read. */
char *line_edits_apply(const line_edit_list *edits, const char *path, size_t *size);

/* Writes those that are accepted as a unified diff, with paths from the project's folder. */
void edits_write_patch(struct tune *tune, FILE *patch);

/* A file's lines, each with its end. */
struct lines {
    char *text;                  /* The caller frees it, and the items. */
    VECTOR(const char *) starts; /* One more than there are lines. */
    size_t count;
};
struct lines edits_read_lines(const char *path);
void edits_free_lines(struct lines *lines);

#endif
