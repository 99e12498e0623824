/* Changes to ranges of files. Offsets count the bytes of a file before any edit, so any choice
 * among edits that do not overlap can be applied. */
#ifndef CCPROF_UTIL_TEXT_EDITS_H
#define CCPROF_UTIL_TEXT_EDITS_H

#include "profile/util/word_list.h"

struct text_edit {
    const char *path; /* Whole and real. A file that is not there counts as empty. */
    size_t start;
    size_t end;
    const char *text; /* In place of that range. */
};

typedef VECTOR(struct text_edit) edit_list;

/* Whether one list touches bytes that the other does. An edit that both have is no overlap. */
bool edits_overlap(const edit_list *first, const edit_list *second);

/* Each once, in the order of the edits. Free the items. */
word_list edits_paths(const edit_list *edits);

/* The file with its edits, and a NUL, which the caller frees. Equal edits count once, and those at
 * one offset keep their order. `*size` is that of `bytes`, and then that of the result. */
char *edits_apply(const edit_list *edits, const char *path, const char *bytes, size_t *size);

#endif
