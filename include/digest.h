/* Tells whether a file has been written again with the same bytes. It makes only system calls. */
#ifndef CCPROF_DIGEST_H
#define CCPROF_DIGEST_H

#include <fcntl.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* To read a larger one would be felt. */
#define LARGEST_DIGESTED (64 << 20)

/* Of a regular file of that size. 0 if it cannot be made. */
static inline uint64_t digest_of(const char *path, uint64_t size) {
    long fd = size <= LARGEST_DIGESTED
                  ? syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                  : -1;
    if (fd < 0)
        return 0;
    char block[8192];
    uint64_t digest = 0;
    uint64_t done = 0;
    for (long count; done <= size && (count = syscall(SYS_read, fd, block, sizeof block)) > 0;
         done += (uint64_t)count)
        digest = XXH64(block, (size_t)count, digest);
    syscall(SYS_close, fd);
    return done == size ? digest | 1 : 0;
}

#endif
