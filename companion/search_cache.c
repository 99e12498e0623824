#include "companion/search_cache.h"

#include "companion/partial_file.h"
#include "include/unit_format.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define LARGEST_CACHE (64 << 20)

/* rustup's libraries have no build id. */
bool search_cache_path(char path[PATH_MAX], const char *folder, int fd, const char *const *names,
                       size_t count) {
    struct stat status;
    if (!folder || fstat(fd, &status) < 0)
        return false;
    uint64_t identity[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                           (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    uint64_t key = XXH3_64bits(identity, sizeof identity);
    for (size_t i = 0; i < count; i++)
        key = XXH3_64bits_withSeed(names[i], strlen(names[i]), key);
    return snprintf(path, PATH_MAX, "%s/%016" PRIx64 SEARCH_SUFFIX, folder, key) < PATH_MAX;
}

void *search_cache_recall(const char *path, size_t *size) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat status;
    bool is_own = fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
                  !(status.st_mode & (S_IWGRP | S_IWOTH)) && status.st_size < LARGEST_CACHE;
    *size = is_own ? (size_t)status.st_size : 0;
    void *bytes = is_own ? malloc(*size + 1) : NULL;
    if (bytes && read(fd, bytes, *size) != (ssize_t)*size) {
        free(bytes);
        bytes = NULL;
    }
    close(fd);
    return bytes;
}

void search_cache_remember(const char *path, const void *bytes, size_t size) {
    char partial[PATH_MAX];
    int fd = partial_file_create(partial, path);
    if (fd < 0)
        return;
    bool written = fchmod(fd, 0644) == 0 && write(fd, bytes, size) == (ssize_t)size;
    partial_file_commit(partial, path, (close(fd) == 0) & written);
}
