#include "preload/journal.h"

#include "preload/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Multiples of every page size. Chunks grow with the file, up to the second. */
#define SMALLEST_CHUNK ((size_t)64 << 10)
#define LARGEST_CHUNK ((size_t)1 << 20)

struct journal_chunk {
    struct journal_chunk *previous;
    void *base;
    size_t size;
};

static size_t round_up(size_t size, size_t step) {
    return (size + step - 1) / step * step;
}

static void publish(struct journal *journal, size_t size) {
    journal->cursor += size;
    journal->room -= size;
    __atomic_store_n(&journal->header->used, journal->file_size - journal->room, __ATOMIC_RELEASE);
}

static int map_chunk(struct journal *journal, int fd, size_t size) {
    GUARD_FILE_SIZE;
    /* Without blocks behind the mapping, a full disk would arrive as SIGBUS. */
    int error = posix_fallocate(fd, (off_t)journal->file_size, (off_t)size);
    if (error)
        return -error;
    struct journal_chunk *chunk = malloc(sizeof *chunk);
    if (!chunk)
        return -ENOMEM;
    void *base =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)journal->file_size);
    if (base == MAP_FAILED) {
        error = errno;
        free(chunk);
        return -error;
    }
    /* A forked child would hold the lock after the compiler's death. */
    madvise(base, size, MADV_DONTFORK);
    *chunk = (struct journal_chunk){journal->chunks, base, size};
    journal->chunks = chunk;
    journal->cursor = base;
    journal->room = size;
    journal->file_size += size;
    return 0;
}

static int map_first_chunk(struct journal *journal, int fd) {
    struct stat status;
    int error = file_status(fd, "", &status);
    if (error)
        return error;
    journal->inode = status.st_ino;
    /* A reader holds a shared lock for an instant. Where locks fail, readers only mistake a
     * running compile for a dead one. */
    flock(fd, LOCK_EX);
    return map_chunk(journal, fd, SMALLEST_CHUNK);
}

int journal_create(struct journal *journal, const char *path, const struct unit_header *header) {
    *journal = (struct journal){.lock = PTHREAD_MUTEX_INITIALIZER, .path = path};
    int fd = file_open(path, O_RDWR | O_CREAT | O_EXCL);
    if (fd < 0)
        return fd;
    int error = map_first_chunk(journal, fd);
    file_close(fd);
    if (error) {
        unlink(path);
        return error;
    }
    journal->header = journal->chunks->base;
    *journal->header = *header;
    publish(journal, sizeof *header);
    return 0;
}

COLD static int grow(struct journal *journal, size_t needed) {
    KEEP_ERRNO;
    if (needed > RECORD_MAX_SIZE)
        return -EOVERFLOW;
    if (journal->room) {
        *(uint32_t *)(void *)journal->cursor = RECORD_TAG(RECORD_PADDING, journal->room);
        publish(journal, journal->room);
    }
    int fd = file_open(journal->path, O_RDWR | O_NOFOLLOW);
    if (fd < 0)
        return fd;
    size_t size = journal->file_size < LARGEST_CHUNK ? journal->file_size : LARGEST_CHUNK;
    if (size < needed)
        size = round_up(needed, SMALLEST_CHUNK);
    struct stat status;
    bool same_file = file_status(fd, "", &status) == 0 && status.st_ino == journal->inode;
    int error = same_file ? map_chunk(journal, fd, size) : -ESTALE;
    file_close(fd);
    return error;
}

struct appended journal_append(struct journal *journal, enum record_type type, const void *fixed,
                               size_t fixed_size, struct text tail, size_t zeros) {
    size_t size = round_up(fixed_size + tail.size + zeros, RECORD_ALIGNMENT);
    struct appended result = {0};
    pthread_mutex_lock(&journal->lock);
    if (!journal->sealed && size > journal->room) {
        journal->header->stop_errno = (uint32_t)-grow(journal, size);
        journal->sealed = journal->header->stop_errno != 0;
    }
    if (!journal->sealed) {
        result = (struct appended){journal->cursor, ++journal->counts[type]};
        memcpy(journal->cursor, fixed, fixed_size);
        if (tail.size)
            memcpy(journal->cursor + fixed_size, tail.data, tail.size);
        *(uint32_t *)result.record = RECORD_TAG(type, size);
        publish(journal, size);
    }
    pthread_mutex_unlock(&journal->lock);
    return result;
}

void journal_seal(struct journal *journal) {
    pthread_mutex_lock(&journal->lock);
    journal->sealed = true;
    pthread_mutex_unlock(&journal->lock);
}

void journal_drop_pages(struct journal *journal) {
    for (struct journal_chunk *chunk = journal->chunks; chunk; chunk = chunk->previous)
        madvise(chunk->base, chunk->size, MADV_DONTNEED);
}

void journal_unmap(struct journal *journal) {
    while (journal->chunks) {
        struct journal_chunk *chunk = journal->chunks;
        journal->chunks = chunk->previous;
        munmap(chunk->base, chunk->size);
        free(chunk);
    }
}
