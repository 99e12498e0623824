#include "profile/util/history.h"

#include "profile/util/paths.h"
#include "profile/util/spawn.h"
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
    size_t size = 0;
    AUTO_FREE char *names = spawn_output(top,
                                         LIST("git", "log", limit, "--format=", "--name-only",
                                              "--no-renames", "--no-show-signature", "-z"),
                                         &size);
    for (const char *name = names; name && name < names + size; name += strlen(name) + 1) {
        AUTO_FREE char *whole = concat(top, "/", name, NULL);
        ++*(unsigned *)map_get(changes, whole);
    }
}
