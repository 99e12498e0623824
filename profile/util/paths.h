/* Paths from a recording. They may be of another machine, so these never touch the disk. */
#ifndef CCPROF_UTIL_PATHS_H
#define CCPROF_UTIL_PATHS_H

#include <stdbool.h>
#include <stddef.h>

/* `path` as seen from `folder`, which may be empty, with no `.`, `..` or doubled slash, and with
 * Windows's backslashes turned forward. The caller frees it. */
char *path_resolve(const char *folder, const char *path);

/* The part of `path` below `folder`, or all of it if it is elsewhere. */
const char *path_below(const char *folder, const char *path);

static inline bool path_is_below(const char *folder, const char *path) {
    return path_below(folder, path) != path;
}

const char *path_last(const char *path);

bool has_suffix(const char *text, const char *suffix);

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether the text matches any of the NULL-ended shell patterns. */
bool matches_any(const char *text, const char *const *patterns);
#define MATCHES(text, ...) matches_any(text, LIST(__VA_ARGS__))

static inline bool path_is_precompiled(const char *path) {
    return MATCHES(path, "*.[pg]ch", "*.gch/*");
}

#endif
