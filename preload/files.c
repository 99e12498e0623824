#include "preload/files.h"

#include "include/unit_format.h"

#include "include/recording_folder.h"
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/self/fd/"

static long checked(long result) {
    return result < 0 ? -errno : result;
}

int file_open_at(int folder, const char *path, int flags) {
    mode_t mode = flags & O_CREAT && folder == AT_FDCWD ? recording_file_mode(path) : 0666;
    if (flags & O_CREAT)
        flags |= O_NOFOLLOW;
    int fd = (int)checked(syscall(SYS_openat, folder, path, flags | O_CLOEXEC | O_NOCTTY, mode));
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    /* The host closed a standard stream, and may still write to its number. */
    int moved = (int)checked(syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    file_close(fd);
    return moved;
}

int file_open(const char *path, int flags) {
    return file_open_at(AT_FDCWD, path, flags);
}

void file_close(int fd) {
    syscall(SYS_close, fd);
}

long file_read_at(int fd, void *buffer, size_t size, uint64_t offset) {
    return checked(syscall(SYS_pread64, fd, buffer, size, offset));
}

int file_status(int folder, const char *path, struct stat *status) {
    return (int)checked(syscall(SYS_newfstatat, folder, path, status, AT_EMPTY_PATH));
}

int file_link_status(const char *path, struct stat *status) {
    return (int)checked(syscall(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW));
}

size_t file_path_of(int fd, char *path, size_t capacity) {
    char link[sizeof DESCRIPTORS "2147483647"] = DESCRIPTORS;
    put_decimal(link + strlen(link), (unsigned)fd);
    long size = syscall(SYS_readlinkat, AT_FDCWD, link, path, capacity);
    return size > 0 && (size_t)size < capacity && path[0] == '/' ? (size_t)size : 0;
}

size_t file_real_path(const char *path, char *real, size_t capacity) {
    int fd = file_open(path, O_PATH);
    size_t size = fd < 0 ? 0 : file_path_of(fd, real, capacity);
    if (fd >= 0)
        file_close(fd);
    return size;
}

int file_check_access(const char *path, int mode) {
    return (int)checked(syscall(SYS_faccessat, AT_FDCWD, path, mode));
}

long file_write_parts(int fd, const struct iovec *parts, size_t count) {
    GUARD_FILE_SIZE;
    return checked(syscall(SYS_writev, fd, parts, count));
}

long file_write(int fd, const void *bytes, size_t size) {
    return file_write_parts(fd, &(struct iovec){(void *)bytes, size}, 1);
}

struct text file_map(int fd) {
    struct stat status;
    long address =
        file_status(fd, "", &status) == 0 && S_ISREG(status.st_mode)
            ? syscall(SYS_mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, (off_t)0)
            : -1;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return address == -1 ? TEXT("") : (struct text){(char *)address, (size_t)status.st_size};
}

void file_unmap(struct text bytes) {
    if (bytes.size)
        syscall(SYS_munmap, bytes.data, bytes.size);
}

void file_truncate(const char *path, uint64_t size) {
    int fd = file_open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd >= 0) {
        syscall(SYS_ftruncate, fd, size);
        file_close(fd);
    }
}

void file_make_parents(const char *path) {
    char parent[PATH_MAX];
    for (size_t i = 0; path[i] && i < sizeof parent; i++) {
        if (path[i] == '/' && i > 0) {
            parent[i] = '\0';
            syscall(SYS_mkdirat, AT_FDCWD, parent, 0777);
        }
        parent[i] = path[i];
    }
}

static void hide_from_git(const char *path) {
    int folder = file_open(path, O_PATH | O_DIRECTORY);
    if (folder < 0)
        return;
    int fd = file_open_at(folder, IGNORE_FILE, O_WRONLY | O_CREAT | O_EXCL);
    if (fd >= 0) {
        file_write(fd, IGNORE_ALL, strlen(IGNORE_ALL));
        file_close(fd);
    }
    file_close(folder);
}

int file_make_recording_folder(const char *path) {
    int error = (int)checked(recording_make_folder(path));
    /* A folder that was there may hold the user's own files, which git must go on seeing. */
    if (error == 0)
        hide_from_git(path);
    return error == -EEXIST ? 0 : error;
}

bool file_is_own_folder(int folder) {
    char ignored[sizeof IGNORE_ALL + 1] = "";
    int fd = file_open_at(folder, IGNORE_FILE, O_RDONLY | O_NONBLOCK);
    if (fd >= 0) {
        file_read_at(fd, ignored, sizeof ignored - 1, 0);
        file_close(fd);
    }
    return strcmp(ignored, IGNORE_ALL) == 0;
}

static sigset_t size_signal(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGXFSZ);
    return set;
}

struct size_guard size_guard_enter(void) {
    struct rlimit limit = {0};
    if (syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) == 0 &&
        limit.rlim_cur == RLIM_INFINITY)
        return (struct size_guard){0};
    sigset_t set = size_signal();
    sigset_t blocked = {0};
    sigset_t pending = {0};
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &set, &blocked, _NSIG / 8);
    syscall(SYS_rt_sigpending, &pending, _NSIG / 8);
    return (struct size_guard){.active = true,
                               .was_blocked = sigismember(&blocked, SIGXFSZ),
                               .was_pending = sigismember(&pending, SIGXFSZ)};
}

void size_guard_leave(const struct size_guard *guard) {
    if (!guard->active)
        return;
    KEEP_ERRNO;
    sigset_t set = size_signal();
    if (!guard->was_pending)
        syscall(SYS_rt_sigtimedwait, &set, NULL, &(struct timespec){0}, _NSIG / 8);
    if (!guard->was_blocked)
        syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, NULL, _NSIG / 8);
}

uint64_t file_peak_rss_bytes(void) {
    int fd = file_open("/proc/self/status", O_RDONLY);
    if (fd < 0)
        return 0;
    char status[2048];
    long size = file_read_at(fd, status, sizeof status, 0);
    file_close(fd);

    static const char label[] = "\nVmHWM:";
    size_t matched = 0;
    uint64_t kilobytes = 0;
    for (long i = 0; i < size; i++) {
        if (label[matched])
            matched = status[i] == label[matched] ? matched + 1 : status[i] == label[0];
        else if (status[i] == '\n')
            return kilobytes * 1024;
        else if (status[i] >= '0' && status[i] <= '9')
            kilobytes = kilobytes * 10 + (uint64_t)(status[i] - '0');
    }
    return 0;
}

uint64_t file_core_wait_ns(void) {
    char text[80] = {0};
    int fd = file_open("/proc/thread-self/schedstat", O_RDONLY);
    if (fd >= 0) {
        file_read_at(fd, text, sizeof text - 1, 0);
        file_close(fd);
    }
    /* The time on a core comes first. A kernel that keeps no such figures prints zeros. */
    const char *second = text[0] > '0' ? strchr(text, ' ') : NULL;
    return second ? take_number(&(const char *){second + 1}) : UINT64_MAX;
}
