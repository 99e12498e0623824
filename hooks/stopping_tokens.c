/* rustc and the linkers take tokens from the build's jobserver for their threads. If those were
 * lost, the build would go on with fewer, and make would complain. */
#include "hooks/stopping.h"
#include "preload/files.h"
#include "preload/patterns.h"
#include "preload/settings.h"

#include <stdio.h>
#include <unistd.h>

static struct {
    struct stat pipe;
    int fd;
    int held;
    char token;
} server;

static __typeof__(read) *real_read;
static __typeof__(write) *real_write;

/* Clients open the pipe anew, so its number says nothing. */
static bool is_server(int fd) {
    KEEP_ERRNO;
    struct stat status;
    return file_status(fd, "", &status) == 0 && status.st_ino == server.pipe.st_ino &&
           status.st_dev == server.pipe.st_dev;
}

static ssize_t count_read(int fd, void *bytes, size_t size) {
    bool is_token = size == 1 && is_server(fd);
    ssize_t result = real_read(fd, bytes, size);
    if (is_token && result == 1) {
        server.token = *(char *)bytes;
        __atomic_add_fetch(&server.held, 1, __ATOMIC_SEQ_CST);
    }
    return result;
}

/* Once all have been given back, the count is far below 0. */
#define GIVEN_BACK (INT_MIN / 2)

static ssize_t count_write(int fd, const void *bytes, size_t size) {
    if (size == 1 && is_server(fd) &&
        __atomic_sub_fetch(&server.held, 1, __ATOMIC_SEQ_CST) < GIVEN_BACK / 2)
        return 1;
    return real_write(fd, bytes, size);
}

int stopping_take_tokens(void) {
    int held = __atomic_exchange_n(&server.held, GIVEN_BACK, __ATOMIC_SEQ_CST);
    return held > 0 && is_server(server.fd) ? held : 0;
}

void stopping_give_tokens(int count) {
    while (count-- > 0)
        real_write(server.fd, &server.token, 1);
}

/* `--jobserver-auth=R,W` or `--jobserver-auth=fifo:PATH`; the last counts. */
static int open_server(void) {
    const char *flags = settings_find(environ, "CARGO_MAKEFLAGS");
    flags = flags ? flags : settings_find(environ, "MAKEFLAGS");
    const char *value = NULL;
    for (; flags && (flags = strstr(flags, "--jobserver-")); flags++)
        value = strchr(flags, '=') && MATCHES(flags, "*-auth=*", "*-fds=*") ? strchr(flags, '=') + 1
                                                                            : value;
    char path[PATH_MAX];
    if (value && MATCHES(value, "fifo:*"))
        snprintf(path, sizeof path, "%.*s", (int)strcspn(value + 5, " "), value + 5);
    else if (value && MATCHES(value, "[0-9]*"))
        snprintf(path, sizeof path, "/proc/self/fd/%u", (unsigned)take_number(&value));
    else
        return -1;
    return file_status(AT_FDCWD, path, &server.pipe) == 0 && S_ISFIFO(server.pipe.st_mode)
               ? file_open(path, O_WRONLY | O_NONBLOCK)
               : -1;
}

const struct entry_hook *stopping_token_hooks(void) {
    static const struct entry_hook hooks[] = {
        {{"read"}, count_read, (void **)&real_read, NULL, false},
        {{"write"}, count_write, (void **)&real_write, NULL, false},
        {{NULL}, NULL, NULL, NULL, false}};
    return (server.fd = open_server()) >= 0 ? hooks : NULL;
}
