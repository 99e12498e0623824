/* Whole small files. */
#ifndef CCPROF_UTIL_FILES_H
#define CCPROF_UTIL_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* Its bytes and a NUL, which the caller frees; or NULL. `size` may be NULL. */
char *files_read(const char *path, size_t *size);

/* What follows any byte order mark. */
const char *files_skip_mark(const char *text);

/* These fail with errno set. The first makes the file's folders too. */
bool files_write(const char *path, const char *bytes, size_t size);
bool files_make_folder(const char *path);

void files_remove_tree(const char *path);

#endif
