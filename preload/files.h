/* File operations that cannot harm the host. They use raw system calls and never allocate, so
 * they are safe after vfork and in signal handlers, are no cancellation points, and go unseen by
 * other preloaded libraries. Those that can fail return a negative errno. */
#ifndef CCPROF_FILES_H
#define CCPROF_FILES_H

#include "preload/base.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* Opens close-on-exec and above descriptor 2. A file that it creates is never reached through a
 * symbolic link. */
int file_open(const char *path, int flags);
int file_open_at(int folder, const char *path, int flags);
void file_close(int fd);
long file_read_at(int fd, void *buffer, size_t size, uint64_t offset);
/* An empty path stands for `folder` itself, which can then be any file. */
int file_status(int folder, const char *path, struct stat *status);
int file_link_status(const char *path, struct stat *status);
/* These return the size of the path, to which they add no NUL; or 0. */
size_t file_path_of(int fd, char *path, size_t capacity);
size_t file_real_path(const char *path, char *real, size_t capacity);
int file_check_access(const char *path, int mode);
long file_write_parts(int fd, const struct iovec *parts, size_t count);
long file_write(int fd, const void *bytes, size_t size);

/* A regular file's bytes, for file_unmap; or none. */
struct text file_map(int fd);
void file_unmap(struct text bytes);

void file_truncate(const char *path, uint64_t size);
void file_make_parents(const char *path);

/* Makes the recording folder, if it is missing. */
int file_make_recording_folder(const char *path);

/* Whether ccprof made the folder. One that git is not told to ignore may hold the user's files. */
bool file_is_own_folder(int folder);

/* Passing the file-size limit raises SIGXFSZ, which would kill the host. Between these two calls
 * it makes the write fail instead. */
struct size_guard {
    bool active;
    bool was_blocked;
    bool was_pending;
};
struct size_guard size_guard_enter(void);
void size_guard_leave(const struct size_guard *guard);

#define GUARD_FILE_SIZE                                                                     \
    __attribute__((cleanup(size_guard_leave), unused)) const struct size_guard size_guard = \
        size_guard_enter()

/* The most memory that this program image has had resident, or 0 if /proc does not say. getrusage
 * would count the image that it replaced too, which after vfork is the parent. */
uint64_t file_peak_rss_bytes(void);

/* For how long this thread has waited for a core, or UINT64_MAX if /proc does not say. */
uint64_t file_core_wait_ns(void);

#endif
