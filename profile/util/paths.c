#include "profile/util/paths.h"

#include "profile/util/memory.h"

#include <fnmatch.h>

static bool has_drive(const char *path) {
    return path[0] && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
}

char *path_resolve(const char *folder, const char *path) {
    bool is_absolute = path[0] == '/' || has_drive(path);
    char *result = is_absolute || !folder[0] ? xstrdup(path) : concat(folder, "/", path, NULL);
    /* A recording's paths have a folder, and in them a backslash is an ordinary character. */
    for (char *at = result; !folder[0] && (at = strchr(at, '\\'));)
        *at = '/';

    char *root = result + (result[0] == '/');
    char *floor = root; /* Leading `..`s cannot be undone. */
    char *end = root;
    for (const char *part = root; *part;) {
        size_t size = strcspn(part, "/");
        bool is_up = size == 2 && part[0] == '.' && part[1] == '.';
        if (is_up && end > floor) {
            while (end > floor && *--end != '/')
                continue;
        } else if (size > 0 && !(size == 1 && part[0] == '.') && !(is_up && root != result)) {
            if (end > root)
                *end++ = '/';
            end = (char *)memmove(end, part, size) + size;
            floor = is_up ? end : floor;
        }
        part += size + (part[size] == '/');
    }
    *end = '\0';
    return result;
}

const char *path_below(const char *folder, const char *path) {
    size_t size = strlen(folder);
    return size > 1 && strncmp(folder, path, size) == 0 && path[size] == '/' ? path + size + 1
                                                                             : path;
}

const char *path_last(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool has_suffix(const char *text, const char *suffix) {
    size_t size = strlen(text);
    return size >= strlen(suffix) && strcmp(text + size - strlen(suffix), suffix) == 0;
}

bool matches_any(const char *text, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}
