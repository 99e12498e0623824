#include "profile/util/files.h"

#include "profile/util/memory.h"

#include "include/digest.h"
#include "include/times.h"
#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

char *files_read(const char *path, size_t *size) {
    FILE *file = fopen(path, "rbe");
    struct stat status;
    char *bytes = NULL;
    if (file && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) {
        bytes = xmalloc((size_t)status.st_size + 1);
        size_t count = fread(bytes, 1, (size_t)status.st_size, file);
        bytes[count] = '\0';
        if (size)
            *size = count;
    }
    if (file)
        fclose(file);
    return bytes;
}

const char *files_skip_mark(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

bool files_make_folder(const char *path) {
    AUTO_FREE char *copy = concat(path, "/", NULL);
    for (char *slash = copy; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(copy, 0777) < 0 && errno != EEXIST)
            return false;
    }
    return true;
}

bool files_write(const char *path, const char *bytes, size_t size) {
    FILE *file = files_make_parent(path) ? fopen(path, "wbe") : NULL;
    if (!file)
        return false;
    bool is_written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && is_written;
}

/* A build may leave folders that their owner cannot list or write. */
void files_remove_tree(const char *path) {
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D)
            chmod(entry->fts_path, S_IRWXU);
        else
            remove(entry->fts_path);
    }
    if (tree)
        fts_close(tree);
}

char *files_parent(const char *path) {
    const char *slash = strrchr(path, '/');
    return !slash ? xstrdup(".") : xstrndup(path, slash > path ? (size_t)(slash - path) : 1);
}

bool files_make_parent(const char *path) {
    AUTO_FREE char *parent = files_parent(path);
    return files_make_folder(parent);
}

bool files_copy(const char *from, const char *to) {
    struct stat status;
    int source = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source < 0)
        return false;
    unlink(to);
    int copy = fstat(source, &status) < 0 ? -1
                                          : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                                 (status.st_mode & ACCESSPERMS) | S_IWUSR);
    ssize_t size = copy < 0 ? -1 : ioctl(copy, FICLONE, source) == 0 ? 0 : 1;
    while (size > 0)
        size = sendfile(copy, source, NULL, INT_MAX);
    bool is_copied =
        size == 0 && futimens(copy, (struct timespec[]){status.st_atim, status.st_mtim}) == 0;
    int error = errno;
    close(source);
    if (copy >= 0)
        close(copy);
    errno = error;
    return is_copied;
}

bool files_copy_entry(const char *from, const char *to) {
    char target[PATH_MAX] = "";
    return readlink(from, target, sizeof target - 1) > 0 ? symlink(target, to) == 0
                                                         : files_copy(from, to);
}

bool files_copy_tree(const char *from, const char *to) {
    FTS *tree = fts_open((char *[]){(char *)from, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool is_copied = tree != NULL;
    for (FTSENT *entry; is_copied && (entry = fts_read(tree));) {
        AUTO_FREE char *copy = concat(to, entry->fts_path + strlen(from), NULL);
        is_copied = entry->fts_info == FTS_D
                        ? files_make_folder(copy)
                        : entry->fts_info == FTS_DP || files_copy_entry(entry->fts_path, copy);
    }
    int error = errno;
    if (tree)
        fts_close(tree);
    errno = error;
    return is_copied;
}

bool files_are_same(const char *first, const char *second) {
    size_t sizes[2] = {0};
    AUTO_FREE char *a = files_read(first, &sizes[0]);
    AUTO_FREE char *b = files_read(second, &sizes[1]);
    return a && b ? sizes[0] == sizes[1] && memcmp(a, b, sizes[0]) == 0 : a == b;
}

bool files_exist(const char *folder, const char *name) {
    AUTO_FREE char *path = concat(folder, name[0] ? "/" : "", name, NULL);
    return lstat(path, &(struct stat){0}) == 0;
}

uint64_t files_changed_at(const char *path) {
    struct stat status;
    return stat(path, &status) < 0 ? 0 : ns_of(status.st_mtim) | 1;
}

uint64_t files_digest(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? digest_of(path, (uint64_t)status.st_size)
               : 0;
}
