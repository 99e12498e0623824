#include "profile/util/files.h"

#include "profile/util/memory.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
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
    const char *slash = strrchr(path, '/');
    AUTO_FREE char *folder = xstrndup(path, slash ? (size_t)(slash - path) : 0);
    FILE *file = !folder[0] || files_make_folder(folder) ? fopen(path, "wbe") : NULL;
    if (!file)
        return false;
    bool is_written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && is_written;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

void files_remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
