#include "preload/log_file.h"

#include "include/process_format.h"
#include "preload/files.h"
#include "preload/settings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    uint64_t id;
    uint64_t recorder_pid;
    bool has_had_log;
} place;

void log_file_choose(uint64_t id, uint64_t recorder_pid) {
    place.id = id;
    place.recorder_pid = recorder_pid;
}

char *log_file_put_id(char *text, uint64_t id) {
    for (int shift = 60; shift >= 0; shift -= 4)
        *text++ = "0123456789abcdef"[id >> shift & 15];
    return text;
}

/* Room for the path of a file in the recording, whose folder must be known. */
#define PATH_SIZE (strlen(settings()->directory) + 64)

static char *make_path(char *path, const char *prefix, const char *suffix) {
    char *end = stpcpy(stpcpy(stpcpy(path, settings()->directory), "/"), prefix);
    stpcpy(log_file_put_id(end, place.id), suffix);
    return path;
}

static int open_log(const char *suffix, int flags) {
    if (!settings()->directory)
        return -ENAMETOOLONG;
    char path[PATH_SIZE];
    return file_open(make_path(path, "", suffix),
                     O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | flags);
}

/* Returns the end of the text. */
static char *name_loss(char text[LONGEST_LOSS], const char *what, unsigned number) {
    return put_decimal(stpcpy(stpcpy(text, what), "-"), number);
}

static bool mark_loss(const char *what, int error) {
    char prefix[LONGEST_LOSS] = "";
    *name_loss(prefix, what, (unsigned)error) = '.';
    char path[PATH_SIZE];
    int fd = file_open(make_path(path, prefix, LOSS_SUFFIX), O_WRONLY | O_CREAT | O_EXCL);
    /* A sandbox may forbid this call, so it is a last resort. */
    if (fd == -EMFILE || fd == -ENFILE)
        return syscall(SYS_mknodat, AT_FDCWD, path, S_IFREG | 0666, 0) == 0;
    if (fd >= 0)
        file_close(fd);
    return fd >= 0 || fd == -EEXIST;
}

static void tell_recorder(const void *record, size_t size) {
    int fd =
        place.recorder_pid ? (int)syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;
    if (fd < 0)
        return;
    struct sockaddr_un address = loss_address(place.id);
    syscall(SYS_sendto, fd, record, size, MSG_DONTWAIT | MSG_NOSIGNAL, &address, sizeof address);
    file_close(fd);
}

void log_file_write_loss(int fd, const char *what, unsigned number) {
    struct log_loss record = {
        .header = {LOG_MAGIC, RECORDING_VERSION, LOG_LOSS, sizeof record, .image = place.id}};
    name_loss(record.text, what, number);
    if (fd < 0 || file_write(fd, &record, sizeof record) != sizeof record)
        tell_recorder(&record, sizeof record);
}

static bool is_another_users(void) {
    struct stat status;
    int error = file_status(AT_FDCWD, settings()->directory, &status);
    return error ? error == -EACCES : status.st_uid != syscall(SYS_geteuid);
}

void log_file_note_loss(const char *what, int error) {
    KEEP_ERRNO;
    if (!settings()->directory || (strcmp(what, LOST_LIBRARY) != 0 && mark_loss(what, error)))
        return;
    int fd = log_file_open();
    if (error == EACCES && strcmp(what, LOST_LIBRARY) != 0 && is_another_users())
        log_file_write_loss(fd, LOST_USER, (unsigned)syscall(SYS_geteuid));
    else
        log_file_write_loss(fd, what, (unsigned)error);
    if (fd >= 0)
        file_close(fd);
}

static long noted(long result) {
    if (result < 0 && result != -ENOENT)
        log_file_note_loss(LOST_PROCESSES, (int)-result);
    return result;
}

static bool has_ended(void) {
    if (!place.recorder_pid)
        return false;
    int sealed = open_log(SEALED_LOG_SUFFIX, 0);
    if (sealed >= 0)
        file_close(sealed);
    return sealed >= 0 || (syscall(SYS_kill, (pid_t)place.recorder_pid, 0) < 0 && errno == ESRCH);
}

int log_file_open_or_create(bool *created) {
    bool had_log = __atomic_load_n(&place.has_had_log, __ATOMIC_RELAXED);
    int fd = open_log(LOG_SUFFIX, 0);
    if (fd == -ENOENT && !has_ended() && file_make_recording_folder(settings()->directory) == 0) {
        fd = open_log(LOG_SUFFIX, O_CREAT | O_EXCL);
        *created = fd >= 0;
        fd = fd == -EEXIST ? open_log(LOG_SUFFIX, 0) : fd;
    }
    if (*created && had_log)
        log_file_note_loss(LOST_PROCESSES, ENOENT);
    if (fd >= 0)
        __atomic_store_n(&place.has_had_log, true, __ATOMIC_RELAXED);
    return (int)noted(fd);
}

int log_file_open(void) {
    return place.id ? open_log(LOG_SUFFIX, 0) : -ENOENT;
}

void log_file_write(int fd, const struct iovec *parts, size_t count) {
    noted(file_write_parts(fd, parts, count));
}
