/* rustc and the linkers take tokens from the build's jobserver for their threads. One that is
 * stopped for lack of memory gives them back as it dies: the build would go on with fewer, and make
 * would complain. The hooks run on any thread, and in signal handlers. */
#include "hooks/hosts.h"
#include "include/job_protocol.h"
#include "include/tool_names.h"
#include "preload/entries.h"
#include "preload/files.h"
#include "preload/libc.h"
#include "preload/patterns.h"
#include "preload/settings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    struct stat pipe;
    int fd;
    pid_t pid;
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

/* A thread that waits for a token would take one of these with it, so a child writes them, once
 * this process has gone. */
static void write_after_death(int count) {
    int ends[2];
    if (pipe(ends) < 0 || syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) != 0)
        return;
    file_close(ends[1]);
    real_read(ends[0], &(char){0}, 1);
    while (count-- > 0)
        real_write(server.fd, &server.token, 1);
    syscall(SYS_exit_group, 0);
}

static void give_back(int number) {
    int held = __atomic_exchange_n(&server.held, GIVEN_BACK, __ATOMIC_SEQ_CST);
    if (held > 0 && getpid() == server.pid && is_server(server.fd))
        write_after_death(held);
    kill(getpid(), number);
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

__attribute__((constructor(107))) static void attach(void) {
    static const struct entry_hook hooks[] = {
        {{"read"}, count_read, (void **)&real_read, NULL, false},
        {{"write"}, count_write, (void **)&real_write, NULL, false},
        {{NULL}, NULL, NULL, NULL, false}};
    if (settings()->job != JOB_IS_AROUND || !libc_can_record_units() ||
        !MATCHES(program_invocation_short_name, "rustc", "clippy-driver", "lto1", LLD_NAMES))
        return;
    KEEP_ERRNO;
    struct sigaction action;
    server.pid = getpid();
    if (LIBC(sigaction)(SIGTERM, NULL, &action) < 0 || action.sa_handler != SIG_DFL ||
        (server.fd = open_server()) < 0)
        return;
    const char *problem =
        entries_attach((const struct entry_hook *const[]){hooks, NULL}, RTLD_DEFAULT, NULL);
    action = (struct sigaction){.sa_handler = give_back, .sa_flags = (int)SA_RESETHAND};
    if (problem)
        debug("the jobserver's tokens are not counted: %s", problem);
    else
        LIBC(sigaction)(SIGTERM, &action, NULL);
}
