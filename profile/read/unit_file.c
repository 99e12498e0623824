#include "profile/read/unit_file.h"

#include "profile/read/unit_records.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

const char unit_file_starting[] = "its compile is only starting";
static const char cut_off[] = "the file is cut off";
static const char damaged[] = "the file is damaged";

static bool read_all(int fd, void *buffer, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static const char *check_header(const struct unit_header *header, uint64_t file_size,
                                bool running) {
    static const struct unit_header blank;
    if (memcmp(header, &blank, sizeof blank) == 0)
        return running ? unit_file_starting : "the file is empty";
    if (memcmp(header->magic, UNIT_MAGIC, file_size < 8 ? file_size : 8) != 0)
        return "not a ccprof recording";
    if (header->version > RECORDING_VERSION)
        return "recorded by a newer ccprof; upgrade to read it";
    if (file_size < sizeof *header)
        return cut_off;
    if (header->version == 0 || header->header_size < sizeof *header ||
        header->header_size % RECORD_ALIGNMENT || header->used < header->header_size ||
        header->state > UNIT_CRASHED ||
        (header->wall_ns | header->start_epoch_ns / 2) >= LONGEST_NS)
        return damaged;
    if (header->used > UNIT_FILE_MAX_BYTES || header->packed_size > UNIT_FILE_MAX_BYTES)
        return "larger than the limit of 4 GiB";
    uint64_t stored =
        header->packed_size ? header->header_size + header->packed_size : header->used;
    return stored > file_size ? cut_off : NULL;
}

/* Leaves the file open in `*fd` if it succeeds. */
static const char *open_checked(const char *path, int *fd, struct unit_header *header,
                                bool *running) {
    *fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*fd < 0)
        return strerror(errno);
    /* The lock comes first: a writer that finishes just now has then closed its header too. */
    *running = flock(*fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    flock(*fd, LOCK_UN);
    *header = (struct unit_header){0};
    struct stat status;
    const char *problem = "not a readable file";
    if (pread(*fd, header, sizeof *header, 0) >= 0 && fstat(*fd, &status) == 0)
        problem = check_header(header, (uint64_t)status.st_size, *running);
    if (problem)
        close(*fd);
    *running &= header->state == UNIT_OPEN;
    return problem;
}

const char *unit_file_peek(const char *path, struct unit_header *header, bool *running) {
    int fd;
    const char *problem = open_checked(path, &fd, header, running);
    if (!problem)
        close(fd);
    return problem;
}

static void copy_header(struct unit *unit, const struct unit_header *header, bool running) {
    static const enum status statuses[] = {[UNIT_OPEN] = STATUS_KILLED,
                                           [UNIT_SUCCEEDED] = STATUS_OK,
                                           [UNIT_FAILED] = STATUS_FAILED,
                                           [UNIT_CRASHED] = STATUS_FAILED};
    unit->closed = header->state != UNIT_OPEN;
    unit->status = running ? STATUS_RUNNING : statuses[header->state];
    unit->is_cut_short = header->stop_errno != 0;
    unit->pid = header->pid;
    unit->image = header->image;
    unit->start_epoch_ns = header->start_epoch_ns;
    unit->wall_ns = header->wall_ns;
    unit->cpu_ns = header->cpu_ns;
    unit->peak_rss_bytes = header->peak_rss_bytes;
    unit->granularity_ns = header->granularity_ns;
}

/* The frame vouches for the size before that much is allocated. */
static const char *unpack(struct unit *unit, const char *packed, size_t packed_size, size_t size,
                          char **records) {
    if (ZSTD_getFrameContentSize(packed, packed_size) != size)
        return damaged;
    *records = unit_allocate_bytes(unit, size);
    if (!*records)
        return strerror(ENOMEM);
    return ZSTD_decompress(*records, size, packed, packed_size) == size ? NULL : damaged;
}

static const char *read_records(int fd, const struct unit_header *header, struct unit *unit) {
    size_t size = header->used - header->header_size;
    size_t stored_size = header->packed_size ? header->packed_size : size;
    char *stored = unit_allocate_bytes(unit, stored_size);
    if (!stored)
        return strerror(ENOMEM);
    if (!read_all(fd, stored, stored_size, header->header_size))
        return cut_off;
    char *records = stored;
    const char *problem =
        header->packed_size ? unpack(unit, stored, stored_size, size, &records) : NULL;
    return problem ? problem : unit_records_read(unit, header, records, size);
}

const char *unit_file_read(const char *path, enum utf8_repair repair, struct unit *unit) {
    unit_init(unit);
    unit->repair = repair;
    int fd;
    struct unit_header header = {0};
    bool running = false;
    const char *problem = open_checked(path, &fd, &header, &running);
    if (problem)
        return problem;
    copy_header(unit, &header, running);
    problem = read_records(fd, &header, unit);
    close(fd);
    if (problem)
        unit_free(unit);
    return problem;
}
