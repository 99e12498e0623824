#include "companion/partial_file.h"

#include "include/unit_format.h"

#include "include/recording_folder.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int partial_file_create(char partial[PATH_MAX], const char *path) {
    if (snprintf(partial, PATH_MAX, "%s" PARTIAL_SUFFIX, path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, recording_file_mode(path));
}

const char *partial_file_commit(const char *partial, const char *path, bool written) {
    if (written && rename(partial, path) == 0)
        return NULL;
    const char *problem = strerror(errno);
    unlink(partial);
    return problem;
}
