#include "companion/outputs.h"

#include "profile/chrome.h"
#include "profile/unit_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* Creates the file that will be renamed to `path`. */
static int create_partial(char partial[PATH_MAX], const char *path) {
    if (snprintf(partial, PATH_MAX, "%s" PARTIAL_SUFFIX, path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static const char *commit_partial(const char *partial, const char *path, bool written) {
    if (written && rename(partial, path) == 0)
        return NULL;
    const char *problem = strerror(errno);
    unlink(partial);
    return problem;
}

static bool write_trace(int fd, const struct unit *unit) {
    FILE *file = fdopen(fd, "w");
    if (!file) {
        close(fd);
        return false;
    }
    bool written = chrome_write_unit(file, unit);
    return (fclose(file) == 0) & written;
}

const char *outputs_write_trace(const char *unit_path, const char *trace_path) {
    struct unit unit;
    const char *problem = unit_file_read(unit_path, &unit);
    if (problem)
        return problem;
    unit_settle(&unit, unit.wall_ns);
    char partial[PATH_MAX];
    int fd = create_partial(partial, trace_path);
    problem =
        fd < 0 ? strerror(errno) : commit_partial(partial, trace_path, write_trace(fd, &unit));
    unit_free(&unit);
    return problem;
}

static bool compress_records(int source, int fd) {
    gzFile packed = gzdopen(fd, "wb1");
    if (!packed) {
        close(fd);
        return false;
    }
    struct unit_header header;
    bool written = pread(source, &header, sizeof header, 0) == sizeof header;
    char buffer[1 << 14];
    for (uint64_t left = written ? header.used : 0; written && left > 0;) {
        ssize_t size = read(source, buffer, left < sizeof buffer ? left : sizeof buffer);
        written = size > 0 && gzwrite(packed, buffer, (unsigned)size) == size;
        left -= (uint64_t)size;
    }
    return (gzclose(packed) == Z_OK) & written;
}

const char *outputs_pack_unit(const char *unit_path) {
    int source = open(unit_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (source < 0)
        return strerror(errno);
    char partial[PATH_MAX];
    int fd = create_partial(partial, unit_path);
    const char *problem =
        fd < 0 ? strerror(errno) : commit_partial(partial, unit_path, compress_records(source, fd));
    close(source);
    return problem;
}
