/* What a search of a file's symbols found, kept in the recording for the build's next process. */
#ifndef CCPROF_SEARCH_CACHE_H
#define CCPROF_SEARCH_CACHE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* The place for a search of the open file `fd` for these names. `folder` may be NULL. */
bool search_cache_path(char path[PATH_MAX], const char *folder, int fd, const char *const *names,
                       size_t count);

/* The bytes, which the caller checks and frees; or NULL. */
void *search_cache_recall(const char *path, size_t *size);
void search_cache_remember(const char *path, const void *bytes, size_t size);

#endif
