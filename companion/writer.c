/* What a unit leaves besides its mapped file. Each output appears whole or not at all. */
#include "companion/partial_file.h"
#include "include/companion.h"
#include "profile/model/path_tree.h"
#include "profile/read/unit_file.h"
#include "profile/render/export/chrome.h"

#include "profile/util/secrets.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

static bool write_trace(int fd, const struct unit *unit) {
    FILE *file = fdopen(fd, "w");
    if (!file) {
        close(fd);
        return false;
    }
    bool written = unit->harvest[0] ? chrome_write_harvest(file, unit->harvest)
                                    : chrome_write_unit(file, unit);
    return (fclose(file) == 0) & written;
}

static const char *write_trace_file(const char *unit_path, const char *trace_path,
                                    bool shows_values) {
    secrets_are_shown = shows_values;
    struct unit unit;
    const char *problem = unit_file_read(unit_path, UTF8_REPLACE, &unit);
    if (problem)
        return problem;
    unit_settle(&unit, unit.wall_ns);
    char partial[PATH_MAX];
    int fd = partial_file_create(partial, trace_path);
    problem =
        fd < 0 ? strerror(errno) : partial_file_commit(partial, trace_path, write_trace(fd, &unit));
    unit_free(&unit);
    return problem;
}

static bool write_all(int fd, const void *bytes, size_t size, uint64_t offset) {
    ssize_t written = pwrite(fd, bytes, size, (off_t)offset);
    if (written >= 0 && (size_t)written < size)
        errno = ENOSPC;
    return written == (ssize_t)size;
}

/* In pieces, to add little to the compiler's peak memory. */
static bool compress_records(ZSTD_CCtx *context, int source, int fd, struct unit_header *header) {
    char unpacked[1 << 14];
    char packed[1 << 14];
    uint64_t left = header->used - sizeof *header;
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(context, left);
    while (left > 0) {
        ssize_t size = read(source, unpacked, left < sizeof unpacked ? left : sizeof unpacked);
        if (size <= 0)
            return false;
        left -= (uint64_t)size;
        ZSTD_inBuffer input = {unpacked, (size_t)size, 0};
        size_t pending;
        do {
            ZSTD_outBuffer output = {packed, sizeof packed, 0};
            pending =
                ZSTD_compressStream2(context, &output, &input, left ? ZSTD_e_continue : ZSTD_e_end);
            if (ZSTD_isError(pending) ||
                (output.pos &&
                 !write_all(fd, packed, output.pos, sizeof *header + header->packed_size)))
                return false;
            header->packed_size += output.pos;
        } while (input.pos < input.size || (left == 0 && pending > 0));
    }
    return true;
}

static bool write_packed(int source, int fd) {
    struct unit_header header;
    ZSTD_CCtx *context = ZSTD_createCCtx();
    bool written = context && read(source, &header, sizeof header) == sizeof header &&
                   compress_records(context, source, fd, &header) &&
                   write_all(fd, &header, sizeof header, 0);
    ZSTD_freeCCtx(context);
    return (close(fd) == 0) & written;
}

static const char *pack_unit(const char *unit_path) {
    int source = open(unit_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (source < 0)
        return strerror(errno);
    char partial[PATH_MAX];
    int fd = partial_file_create(partial, unit_path);
    const char *problem = fd < 0
                              ? strerror(errno)
                              : partial_file_commit(partial, unit_path, write_packed(source, fd));
    close(source);
    return problem;
}

static const char *pass_tree(const char *unit_path, uint64_t now_ns, char **text) {
    struct unit unit;
    const char *problem = unit_file_read(unit_path, UTF8_REPLACE, &unit);
    if (problem)
        return problem;
    unit_settle(&unit, now_ns);
    struct path_tree tree = {0};
    size_t size;
    FILE *file = open_memstream(text, &size);
    bool made = file && path_tree_add_unit(&tree, NULL, &unit, PATH_TREE_PASSES, NULL);
    if (made)
        path_tree_write_passes(file, &tree);
    if (file && (fclose(file) != 0 || !made)) {
        free(*text);
        made = false;
    }
    if (!made)
        *text = NULL;
    path_tree_free(&tree);
    unit_free(&unit);
    return made ? NULL : strerror(ENOMEM);
}

__attribute__((visibility("default")))
const struct writer ccprof_writer = {COMPANION_ABI, write_trace_file, pack_unit, pass_tree};
