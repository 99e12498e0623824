#include "profile/read/process_log.h"

#include "profile/read/process_tree.h"
#include "profile/util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const size_t smallest_sizes[] = {
    [LOG_START] = sizeof(struct log_start) + 2,    [LOG_CANCEL] = sizeof(struct log_header),
    [LOG_EXIT] = sizeof(struct log_end),           [LOG_WAIT] = sizeof(struct log_end),
    [LOG_ORIGIN] = sizeof(struct log_header) + 1,  [LOG_LOSS] = sizeof(struct log_header) + 1,
    [LOG_PROGRAM] = sizeof(struct log_header) + 2, [LOG_RESPONSE] = sizeof(struct log_header) + 2,
    [LOG_OWNER] = sizeof(struct log_header) + 1,   [LOG_PACE] = sizeof(struct log_header) + 1,
    [LOG_FILE] = sizeof(struct log_header) + 2,    [LOG_LOCK] = sizeof(struct log_header) + 2,
    [LOG_HOLD] = sizeof(struct log_hold),          [LOG_MEMORY] = sizeof(struct log_memory),
};

const char process_log_starting[] = "its build is only starting";

struct scan {
    VECTOR(struct log_entry) entries;
    size_t lost_bytes;
    bool has_newer;
};

static bool opens_record(const char *bytes, size_t size) {
    return memcmp(bytes, LOG_MAGIC, size < 4 ? size : 4) == 0;
}

/* Returns the record's size, or 0 if there is no whole record here. */
static size_t scan_record(struct scan *scan, const char *bytes, size_t size) {
    struct log_entry entry = {.order = scan->entries.count};
    const struct log_header *header = &entry.header;
    if (size < sizeof *header || !opens_record(bytes, size))
        return 0;
    memcpy(&entry.header, bytes, sizeof *header);
    if (header->version > RECORDING_VERSION) {
        scan->has_newer = true;
        return 0;
    }
    /* A full disk can cut a record short, and the next then begins inside its length. */
    if (header->size < sizeof *header || header->size > size ||
        !opens_record(bytes + header->size, size - header->size) ||
        header->epoch_ns >= 2 * LONGEST_NS)
        return 0;
    if (header->type >= COUNT_OF(smallest_sizes))
        return header->size;
    if (header->size < smallest_sizes[header->type])
        return 0;

    if (header->type == LOG_START) {
        memcpy(&entry.start, bytes, sizeof entry.start);
        entry.strings = bytes + sizeof entry.start;
        if (bytes[header->size - 1] || entry.start.blind_spot >= BLIND_COUNT)
            return 0;
    } else if (header->type == LOG_HOLD) {
        memcpy(&entry.hold, bytes, sizeof entry.hold);
        if (entry.hold.lost_cpu_ns >= LONGEST_NS)
            return 0;
    } else if (header->type == LOG_MEMORY) {
        memcpy(&entry.memory, bytes, sizeof entry.memory);
        if ((entry.memory.capacity_bytes | entry.memory.limit_bytes) >= LONGEST_NS)
            return 0;
    } else if (header->type >= LOG_ORIGIN) {
        entry.strings = bytes + sizeof *header;
        if (bytes[header->size - 1])
            return 0;
    } else if (header->type != LOG_CANCEL) {
        entry.large_exit.mapped_bytes = 0;
        memcpy(&entry.large_exit, bytes,
               header->size < sizeof entry.large_exit ? sizeof entry.end : sizeof entry.large_exit);
        if ((entry.end.own_cpu_ns | entry.end.total_cpu_ns | entry.end.peak_rss_bytes |
             entry.large_exit.mapped_bytes) >= LONGEST_NS)
            return 0;
    }
    VECTOR_PUSH(&scan->entries, entry);
    return header->size;
}

static void scan_log(struct scan *scan, const char *bytes, size_t size) {
    for (size_t at = 0, step; at < size; at += step) {
        step = scan_record(scan, bytes + at, size - at);
        if (step == 0) {
            const char *next = memmem(bytes + at + 1, size - at - 1, LOG_MAGIC, 4);
            step = next ? (size_t)(next - bytes) - at : size - at;
            scan->lost_bytes += step;
        }
    }
}

static const char *read_file(const char *path, char **bytes, size_t *size) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return strerror(errno);
    FILE *file = must(fdopen(fd, "r"));
    struct stat status;
    const char *problem = NULL;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)) {
        problem = "not a readable file";
    } else if ((uint64_t)status.st_size > PROCESS_LOG_MAX_BYTES) {
        problem = "larger than the limit of 4 GiB";
    } else {
        *bytes = xmalloc((size_t)status.st_size);
        *size = fread(*bytes, 1, (size_t)status.st_size, file);
    }
    fclose(file);
    return problem;
}

const char *process_log_read(const char *path, struct build *build, struct map *images) {
    AUTO_FREE char *bytes = NULL;
    size_t size = 0;
    const char *problem = read_file(path, &bytes, &size);
    if (problem)
        return problem;
    struct scan scan = {0};
    scan_log(&scan, bytes, size);

    if (size == 0)
        problem = has_suffix(path, SEALED_LOG_SUFFIX) ? "the file is empty" : process_log_starting;
    else if (scan.entries.count == 0)
        problem = scan.has_newer              ? "recorded by a newer ccprof; upgrade to read it"
                  : opens_record(bytes, size) ? "the file is cut off"
                                              : "not a ccprof recording";
    else if (scan.lost_bytes)
        build_warn(build, NULL, "%s: %zu bytes are %s, so some processes may be missing", path,
                   scan.lost_bytes, scan.has_newer ? "from a newer ccprof" : "cut off or damaged");
    if (!process_tree_build(build, scan.entries.items, scan.entries.count, images))
        problem = TOO_DEEP;
    free(scan.entries.items);
    return problem;
}
