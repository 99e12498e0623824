#include "profile/util/history.h"

#include <unistd.h>

/* The caller frees it. */
static char *find_checkout(const char *path) {
    char *folder = xstrdup(path);
    for (char *slash = folder + strlen(folder); slash && slash > folder;
         slash = strrchr(folder, '/')) {
        *slash = '\0';
        AUTO_FREE char *marker = concat(folder, "/.git", NULL);
        if (access(marker, F_OK) == 0)
            return folder;
    }
    free(folder);
    return NULL;
}

void history_read(const char *path, struct map *changes) {
    *changes = MAP_OF(unsigned);
    AUTO_FREE char *top = find_checkout(path);
    if (!top)
        return;
    AUTO_FREE char *limit = text_format("--max-count=%d", HISTORY_COMMITS);
    const char *words[] = {"git",
                           "-C",
                           top,
                           "log",
                           limit,
                           "--format=",
                           "--name-only",
                           "--no-renames",
                           "--no-show-signature",
                           "-z",
                           NULL};
    struct pex_obj *child = pex_init(PEX_USE_PIPES, "git", NULL);
    int error;
    FILE *names = pex_run(child, PEX_SEARCH, "git", (char *const *)words, NULL, "/dev/null", &error)
                      ? NULL
                      : pex_read_output(child, 0);
    AUTO_FREE char *name = NULL;
    for (size_t capacity = 0; names && getdelim(&name, &capacity, '\0', names) > 0;) {
        AUTO_FREE char *whole = concat(top, "/", name, NULL);
        ++*(unsigned *)map_get(changes, whole);
    }
    pex_free(child);
}
