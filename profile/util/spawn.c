#include "profile/util/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

static bool open_as(int number, const char *path, int flags) {
    int fd = open(path, flags, 0600);
    return fd == number || (fd >= 0 && dup2(fd, number) == number && close(fd) == 0);
}

/* posix_spawn can change the folder only from glibc 2.29 on. */
pid_t spawn_start(const struct spawn *spawn) {
    volatile int error = 0;
    // NOLINTBEGIN(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork): these are plain system calls
    pid_t pid = vfork();
    if (pid == 0) {
        if (setpgid(0, 0) == 0 && chdir(spawn->folder) == 0 &&
            open_as(STDIN_FILENO, "/dev/null", O_RDONLY) &&
            open_as(STDOUT_FILENO, spawn->log, O_WRONLY | O_CREAT) &&
            dup2(STDOUT_FILENO, STDERR_FILENO) >= 0 &&
            sigprocmask(SIG_SETMASK, spawn->mask, NULL) == 0)
            execvpe(spawn->program, (char *const *)spawn->arguments,
                    (char *const *)spawn->environment);
        error = errno;
        _exit(127);
    }
    // NOLINTEND(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork)
    if (pid > 0 && error)
        waitpid(pid, NULL, 0);
    return pid < 0 ? -errno : error ? -error : pid;
}
