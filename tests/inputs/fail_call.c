/* Preloaded beside ccprof, makes its calls fail as a hostile system would. FAIL names the fault.
 * For a function's name, FAIL_AT says which of ccprof's calls of it fails, counting from 1. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static int fails(const char *fault) {
    const char *chosen = getenv("FAIL");
    return chosen && strcmp(chosen, fault) == 0;
}

/* The file `failed` shows that there were that many calls. */
static int fails_for(const char *function, void *caller) {
    static long calls;
    struct dl_find_object file;
    const char *failing = getenv("FAIL_AT");
    if (!failing || _dl_find_object(caller, &file) != 0 ||
        !strstr(file.dlfo_link_map->l_name, "libccprof") || !fails(function) ||
        ++calls != strtol(failing, NULL, 10))
        return 0;
    close(creat("../failed", 0666));
    errno = ENOMEM;
    return 1;
}

#define FAILS(function) fails_for(function, __builtin_return_address(0))

int posix_fallocate(int fd, off_t offset, off_t len) {
    if (fails("disk-full") || (fails("disk-fills") && offset > 0))
        return ENOSPC;
    return syscall(SYS_ftruncate, fd, offset + len) < 0 ? errno : 0;
}

int mprotect(void *addr, size_t len, int prot) {
    if (fails("code-is-read-only") && prot & PROT_WRITE && prot & PROT_EXEC) {
        errno = EACCES;
        return -1;
    }
    return FAILS("mprotect") ? -1 : (int)syscall(SYS_mprotect, addr, len, prot);
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset) {
    long address = FAILS("mmap") ? -1 : syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

void *malloc(size_t size) {
    return FAILS("malloc") ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
    return FAILS("calloc") ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
    return FAILS("realloc") ? NULL : __libc_realloc(ptr, size);
}
