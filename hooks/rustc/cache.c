#include "hooks/rustc/cache.h"

#include "hooks/cargo_state.h"
#include "hooks/rustc/objects.h"
#include "preload/files.h"
#include "preload/patterns.h"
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

/* The folder of the last compile's session, which is there until this one's is kept. The caller
 * frees it. */
static char *find_last_session(const char *folder, const char *own) {
    DIR *listing = opendir(folder);
    char *path = NULL;
    for (const struct dirent *entry; listing && !path && (entry = readdir(listing));) {
        if (MATCHES(entry->d_name, "s-*") &&
            !MATCHES(entry->d_name, "*" LOCK_SUFFIX, "*-working") &&
            strncmp(entry->d_name, own, strlen(own)) != 0 &&
            asprintf(&path, "%s/%s", folder, entry->d_name) < 0)
            path = NULL;
    }
    if (listing)
        closedir(listing);
    return path;
}

static bool has_same_code(const char *const sessions[2], const char *name) {
    struct text objects[2];
    for (int i = 0; i < 2; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", sessions[i], name);
        objects[i] = cargo_state_read(path);
    }
    bool is_same = rustc_objects_have_same_code(objects[0], objects[1]);
    file_unmap(objects[0]);
    file_unmap(objects[1]);
    return is_same;
}

struct reuse {
    unsigned reused;
    unsigned redone;
    unsigned same;
    uint64_t redone_bytes;
    uint64_t same_bytes;
};

static void set_reuse(const struct reuse *reuse) {
    char text[64];
    snprintf(text, sizeof text, "%u %u %u %u", reuse->reused, reuse->redone, reuse->same,
             (unsigned)(reuse->redone_bytes ? 100 * reuse->same_bytes / reuse->redone_bytes : 0));
    if (reuse->reused || reuse->redone)
        unit_set(PROPERTY_REUSE, text);
}

/* A reused object is a hard link to the last session's, and so is older than the lock. */
void rustc_cache_count(void) {
    static bool has_counted;
    char *name = lock_path && !has_counted ? strrchr(lock_path, '/') : NULL;
    if (!name)
        return;
    KEEP_ERRNO;
    has_counted = true;
    *name = '\0';
    char *session = find_entry(lock_path, name + 1);
    char *last = find_last_session(lock_path, name + 1);
    DIR *listing = session ? opendir(session) : NULL;
    struct reuse reuse = {0};
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        if (!ends_in(entry->d_name, ".o") ||
            file_status(dirfd(listing), entry->d_name, &status) < 0)
            continue;
        if (ns_of(status.st_mtim) < locked_ns) {
            reuse.reused++;
            continue;
        }
        bool is_same = last && has_same_code((const char *[]){last, session}, entry->d_name);
        reuse.redone++;
        reuse.redone_bytes += (uint64_t)status.st_size;
        reuse.same += is_same;
        reuse.same_bytes += is_same ? (uint64_t)status.st_size : 0;
    }
    set_reuse(&reuse);
    free(last);
    if (listing)
        closedir(listing);
    free(session);
}
