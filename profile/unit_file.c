#include "profile/unit_file.h"

#include "profile/unit_records.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Deflate cannot shrink data further than this. */
#define GREATEST_COMPRESSION 1032

const char unit_file_starting[] = "its compile is only starting";
static const char cut_off[] = "the file is cut off or damaged";

static const char *check_header(const struct unit_header *header, size_t size, uint64_t file_size,
                                bool running) {
    static const struct unit_header blank;
    if (size == 0 || memcmp(header, &blank, sizeof blank) == 0)
        return running || size == 0 ? unit_file_starting : "its compile died as it started";
    if (memcmp(header->magic, UNIT_MAGIC, size < 8 ? size : 8) != 0)
        return "not a ccprof recording";
    if (size >= offsetof(struct unit_header, header_size) && header->version > RECORDING_VERSION)
        return "recorded by a newer ccprof; upgrade to read it";
    if (size < sizeof *header || header->version == 0 || header->header_size < sizeof *header ||
        header->header_size % RECORD_ALIGNMENT || header->used < header->header_size ||
        header->used / GREATEST_COMPRESSION > file_size || header->state > UNIT_CRASHED)
        return cut_off;
    if (header->used > UNIT_FILE_MAX_BYTES)
        return "larger than the limit of 4 GiB";
    return NULL;
}

static void copy_header(struct unit *unit, const struct unit_header *header, bool running) {
    static const enum status statuses[] = {[UNIT_OPEN] = STATUS_KILLED,
                                           [UNIT_SUCCEEDED] = STATUS_OK,
                                           [UNIT_FAILED] = STATUS_FAILED,
                                           [UNIT_CRASHED] = STATUS_FAILED};
    unit->closed = header->state != UNIT_OPEN;
    unit->status = running && !unit->closed ? STATUS_RUNNING : statuses[header->state];
    unit->pid = header->pid;
    unit->image = header->image;
    unit->start_epoch_ns = header->start_epoch_ns;
    unit->wall_ns = header->wall_ns;
    unit->cpu_ns = header->cpu_ns;
    unit->peak_rss_bytes = header->peak_rss_bytes;
    unit->granularity_ns = header->granularity_ns;
}

static const char *read_stream(gzFile stream, uint64_t file_size, bool running, struct unit *unit) {
    struct unit_header header = {0};
    size_t size = gzfread(&header, 1, sizeof header, stream);
    if (size == 0 && file_size > 0)
        return cut_off;
    const char *problem = check_header(&header, size, file_size, running);
    if (problem)
        return problem;
    size = header.used - sizeof header;
    char *bytes = unit_allocate(unit, size + 1, 1);
    if (!bytes)
        return strerror(ENOMEM);
    /* Asking for a byte more makes zlib check the sum at the end. */
    int error = Z_OK;
    if (gzfread(bytes, 1, size + 1, stream) < size || (gzerror(stream, &error), error != Z_OK))
        return cut_off;
    copy_header(unit, &header, running);
    size_t skipped = header.header_size - sizeof header;
    return unit_records_read(unit, &header, bytes + skipped, size - skipped);
}

const char *unit_file_read(const char *path, struct unit *unit) {
    unit_init(unit);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return strerror(errno);
    struct stat status;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)) {
        close(fd);
        return "not a regular file";
    }
    bool running = flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    flock(fd, LOCK_UN);
    /* zlib reads a file that was never compressed as it is. */
    gzFile stream = gzdopen(fd, "rb");
    if (!stream) {
        close(fd);
        return strerror(ENOMEM);
    }
    const char *problem = read_stream(stream, (uint64_t)status.st_size, running, unit);
    gzclose(stream);
    if (problem)
        unit_free(unit);
    return problem;
}
