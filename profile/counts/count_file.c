#include "profile/counts/count_file.h"

#include "profile/util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_FILE ((uint64_t)64 << 30)
#define DAMAGED "the file is damaged"

struct block_reader {
    struct counts *counts;
    bool only_checks; /* A damaged block must add nothing. */
    const char *at;
    const char *end;
    const uint64_t *counters;
    uint64_t counters_left;
    VECTOR(struct counted_file *) files;
    counted_places places;
    VECTOR(struct count_term) terms;
};

static bool take(struct block_reader *reader, void *record, size_t size) {
    if ((size_t)(reader->end - reader->at) < size)
        return false;
    memcpy(record, reader->at, size);
    reader->at += size;
    return true;
}

static const char *take_text(struct block_reader *reader) {
    const char *text = reader->at;
    const char *end = memchr(text, '\0', (size_t)(reader->end - text));
    reader->at = end ? end + 1 : reader->end;
    return end ? text : NULL;
}

static const char *keep(struct counts *counts, const char *text) {
    return arena_text(&counts->arena, text, strlen(text));
}

static bool read_file(struct block_reader *reader) {
    struct count_file version;
    const char *folder = take(reader, &version, sizeof version) ? take_text(reader) : NULL;
    const char *name = folder ? take_text(reader) : NULL;
    struct counted_file *file = NULL;
    if (name && !reader->only_checks) {
        struct counts *counts = reader->counts;
        AUTO_FREE char *path = path_resolve(folder, name);
        AUTO_FREE char *key =
            text_format("%llx %s", (unsigned long long)version.content_hash, path);
        file = map_get(&counts->files, key);
        if (!file->path)
            *file = (struct counted_file){keep(counts, folder), keep(counts, name),
                                          keep(counts, path), version, false};
        if (version.modified_epoch_ns > file->version.modified_epoch_ns)
            file->version = version;
    }
    VECTOR_PUSH(&reader->files, file);
    return name != NULL;
}

static bool read_place(struct block_reader *reader) {
    struct count_place place;
    if (!take(reader, &place, sizeof place) || place.file >= reader->files.count)
        return false;
    VECTOR_PUSH(&reader->places,
                (struct counted_place){reader->files.items[place.file], place.line, place.column,
                                       place.counter, place.site, 0});
    return true;
}

static bool read_term(struct block_reader *reader) {
    struct count_term term;
    if (!take(reader, &term, sizeof term))
        return false;
    VECTOR_PUSH(&reader->terms, term);
    return true;
}

static void merge_function(struct block_reader *reader, struct count_function record,
                           const char *symbol) {
    struct counts *counts = reader->counts;
    const struct counted_file *file = reader->files.items[record.file];
    AUTO_FREE char *key =
        text_format("%p %x %x %s", (const void *)file, record.counter_count, record.shape, symbol);
    struct counted_function *function = map_get(&counts->builds, key);
    if (!function->symbol) {
        size_t size = reader->places.count * sizeof *function->places;
        *function = (struct counted_function){
            keep(counts, symbol),
            file,
            record.line,
            record.counter_count,
            arena_allocate(&counts->arena, record.counter_count * sizeof(uint64_t)),
            arena_allocate(&counts->arena, size),
            reader->places.count};
        if (size)
            memcpy(function->places, reader->places.items, size);
    }
    AUTO_FREE uint64_t *run = xmalloc(record.counter_count * sizeof *run);
    memcpy(run, reader->counters, record.counter_count * sizeof *run);
    VECTOR_FOR_EACH (term, &reader->terms)
        run[term->sum] += run[term->source];
    for (size_t i = 0; i < record.counter_count; i++)
        function->counters[i] += run[i];
}

static bool read_function(struct block_reader *reader) {
    struct count_function record;
    const char *symbol = take(reader, &record, sizeof record) ? take_text(reader) : NULL;
    if (!symbol || record.file >= reader->files.count || record.counter_count == 0 ||
        record.counter_count > reader->counters_left)
        return false;
    VECTOR_FOR_EACH (place, &reader->places) {
        if (place->counter >= record.counter_count)
            return false;
    }
    VECTOR_FOR_EACH (term, &reader->terms) {
        if (term->sum >= record.counter_count || term->source >= record.counter_count)
            return false;
    }
    if (!reader->only_checks)
        merge_function(reader, record, symbol);
    reader->counters += record.counter_count;
    reader->counters_left -= record.counter_count;
    reader->places.count = reader->terms.count = 0;
    return true;
}

static bool read_block(struct counts *counts, const struct count_block *block, bool only_checks) {
    const char *table = (const char *)block + count_table_offset(block->counter_count);
    struct block_reader reader = {.counts = counts,
                                  .only_checks = only_checks,
                                  .at = table,
                                  .end = table + block->table_size,
                                  .counters = (const uint64_t *)(block + 1),
                                  .counters_left = block->counter_count};
    bool is_sound = true;
    for (uint8_t type; is_sound && take(&reader, &type, sizeof type);)
        is_sound = type == COUNT_FILE    ? read_file(&reader)
                   : type == COUNT_PLACE ? read_place(&reader)
                   : type == COUNT_TERM  ? read_term(&reader)
                                         : type == COUNT_FUNCTION && read_function(&reader);
    free(reader.files.items);
    free(reader.places.items);
    free(reader.terms.items);
    return is_sound && reader.counters_left == 0;
}

static const char *read_blocks(struct counts *counts, const char *bytes, uint64_t size) {
    const char *problem = NULL;
    for (uint64_t at = 0; at < size;) {
        const struct count_block *block = (const void *)(bytes + at);
        uint64_t left = size - at;
        at += COUNTS_PAGE;
        if (left < sizeof *block || block->magic != COUNTS_MAGIC) {
            problem = problem ? problem : DAMAGED;
            continue;
        }
        if (block->version > COUNTS_VERSION)
            return "it is from a newer ccprof";
        if (block->counter_count > left || block->table_size > left ||
            count_table_offset(block->counter_count) + block->table_size > left)
            return "the file is cut off";
        if (!read_block(counts, block, true) || !read_block(counts, block, false))
            problem = DAMAGED;
        at += count_table_offset(block->counter_count) + count_whole_pages(block->table_size) -
              COUNTS_PAGE;
    }
    return problem;
}

bool count_file_has_magic(const char *path) {
    struct stat status;
    uint64_t magic = 0;
    int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool has_magic = fd >= 0 && read(fd, &magic, sizeof magic) > 0 && magic == COUNTS_MAGIC;
    if (fd >= 0)
        close(fd);
    return has_magic;
}

const char *count_file_read(const char *path, struct counts *counts) {
    struct stat status = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return strerror(errno);
    size_t size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes =
        size && size <= LARGEST_FILE ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    const char *problem = size > LARGEST_FILE   ? "larger than the limit of 64 GiB"
                          : bytes == MAP_FAILED ? strerror(errno)
                          : bytes               ? read_blocks(counts, bytes, size)
                                                : NULL;
    if (bytes && bytes != MAP_FAILED)
        munmap(bytes, size);
    close(fd);
    return problem;
}
