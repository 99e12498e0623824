#include "hooks/rustc/cache.h"

#include "preload/files.h"
#include "preload/unit.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LOCK_SUFFIX ".lock"

static bool is_incremental;
/* A session is `CRATE-HASH/s-TIME-RANDOM.lock`, and a folder with a hash in place of that suffix.
 */
static char *lock_path;
static uint64_t locked_ns;

/* The first entry that is `start`, a dash and more. The caller frees it. */
static char *find_entry(const char *folder, const char *start) {
    DIR *listing = opendir(folder);
    const struct dirent *entry = NULL;
    size_t size = strlen(start);
    while (listing && (entry = readdir(listing)) &&
           (strncmp(entry->d_name, start, size) != 0 || entry->d_name[size] != '-'))
        continue;
    char *path = NULL;
    if (entry && asprintf(&path, "%s/%s", folder, entry->d_name) < 0)
        path = NULL;
    if (listing)
        closedir(listing);
    return path;
}

bool rustc_cache_start(const char *folder, const char *crate) {
    char *earlier = folder ? find_entry(folder, crate) : NULL;
    is_incremental = folder != NULL;
    bool has_earlier = earlier != NULL;
    free(earlier);
    return has_earlier;
}

static bool ends_in(const char *text, const char *suffix) {
    return strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

void rustc_cache_find_session(void) {
    KEEP_ERRNO;
    DIR *listing = is_incremental && !lock_path ? opendir("/proc/self/fd") : NULL;
    for (const struct dirent *entry; listing && !lock_path && (entry = readdir(listing));) {
        char path[PATH_MAX] = "";
        struct stat status;
        const char *name = readlinkat(dirfd(listing), entry->d_name, path, sizeof path - 1) > 0
                               ? strrchr(path, '/')
                               : NULL;
        if (name && strncmp(name, "/s-", strlen("/s-")) == 0 && ends_in(name, LOCK_SUFFIX) &&
            file_status(AT_FDCWD, path, &status) == 0) {
            lock_path = strndup(path, strlen(path) - strlen(LOCK_SUFFIX));
            locked_ns = ns_of(status.st_mtim);
        }
    }
    if (listing)
        closedir(listing);
}

/* A reused object is a hard link to the last session's, and so is older than the lock. */
void rustc_cache_count(void) {
    char *name = lock_path ? strrchr(lock_path, '/') : NULL;
    if (!name)
        return;
    *name = '\0';
    char *session = find_entry(lock_path, name + 1);
    DIR *listing = session ? opendir(session) : NULL;
    unsigned counts[2] = {0};
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        if (ends_in(entry->d_name, ".o") &&
            file_status(dirfd(listing), entry->d_name, &status) == 0)
            counts[ns_of(status.st_mtim) >= locked_ns]++;
    }
    char text[32];
    snprintf(text, sizeof text, "%u %u", counts[0], counts[1]);
    if (counts[0] || counts[1])
        unit_set(PROPERTY_REUSE, text);
    if (listing)
        closedir(listing);
    free(session);
}
