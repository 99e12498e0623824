/* Whole files. */
#ifndef CCPROF_UTIL_FILES_H
#define CCPROF_UTIL_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Its bytes and a NUL, which the caller frees; or NULL. `size` may be NULL. */
char *files_read(const char *path, size_t *size);

/* What follows any byte order mark. */
const char *files_skip_mark(const char *text);

/* These fail with errno set. The first makes the file's folders too. */
bool files_write(const char *path, const char *bytes, size_t size);
bool files_make_folder(const char *path);

bool files_make_parent(const char *path);
/* It replaces `to`, and keeps the time and the permissions. */
bool files_copy(const char *from, const char *to);
/* The same, but a link is copied as a link. */
bool files_copy_entry(const char *from, const char *to);
/* All that is below `from`, into the folder `to`. */
bool files_copy_tree(const char *from, const char *to);

void files_remove_tree(const char *path);

/* The caller frees it. */
char *files_parent(const char *path);

/* True too if neither is there. */
bool files_are_same(const char *first, const char *second);

bool files_exist(const char *folder, const char *name);

/* These two are 0 if there is no such file. */
uint64_t files_changed_at(const char *path);
uint64_t files_digest(const char *path);

#endif
