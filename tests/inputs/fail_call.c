/* Preloaded beside ccprof, makes calls fail as a hostile system would. FAIL names the fault. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int fails(const char *fault) {
    const char *chosen = getenv("FAIL");
    return chosen && strcmp(chosen, fault) == 0;
}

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
    return (int)syscall(SYS_mprotect, addr, len, prot);
}
