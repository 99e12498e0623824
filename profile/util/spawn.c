#include "profile/util/spawn.h"

#include "profile/util/files.h"
#include "profile/util/memory.h"
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static bool open_as(int number, const char *path, int flags) {
    int fd = open(path, flags, 0600);
    return fd == number || (fd >= 0 && dup2(fd, number) == number && close(fd) == 0);
}

/* Returns only on a failure, with its errno. */
static int become(const struct spawn *spawn) {
    if (spawn->log && (setpgid(0, 0) < 0 || !open_as(STDIN_FILENO, "/dev/null", O_RDONLY) ||
                       !open_as(STDERR_FILENO, spawn->log, O_WRONLY | O_CREAT | O_APPEND) ||
                       dup2(spawn->output ? spawn->output : STDERR_FILENO, STDOUT_FILENO) < 0))
        return errno;
    sigprocmask(SIG_SETMASK, spawn->mask, NULL);
    int error = spawn->prepare ? spawn->prepare(spawn->context) : 0;
    if (!error && (!spawn->folder || chdir(spawn->folder) == 0))
        execvpe(spawn->program, (char *const *)spawn->arguments, (char *const *)spawn->environment);
    return error ? error : errno;
}

pid_t spawn_start(const struct spawn *spawn) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -errno;
    pid_t pid = fork();
    int error = pid < 0 ? errno : pid == 0 ? become(spawn) : 0;
    if (pid == 0)
        _exit(write(ends[1], &error, sizeof error) < 0);
    close(ends[1]);
    if (pid > 0 && TEMP_FAILURE_RETRY(read(ends[0], &error, sizeof error)) > 0)
        waitpid(pid, NULL, 0);
    close(ends[0]);
    return error ? -error : pid;
}

char *spawn_output(const char *folder, const char *const *arguments, size_t *size) {
    int fd = memfd_create("output", MFD_CLOEXEC);
    pid_t pid =
        fd <= 0 ? -1
                : spawn_start(&(struct spawn){arguments[0], arguments, (const char *const *)environ,
                                              folder, "/dev/null", .output = fd});
    int status = 1;
    if (pid > 0)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    AUTO_FREE char *path = text_format("/proc/self/fd/%d", fd);
    char *text = status == 0 ? files_read(path, size) : NULL;
    close(fd);
    return text;
}

bool spawn_succeeds(const char *folder, const char *const *arguments, const char *log) {
    pid_t pid = spawn_start(&(struct spawn){arguments[0], arguments, (const char *const *)environ,
                                            folder, log, .output = 0});
    int status;
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

unsigned spawn_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

void spawn_end_like(int status) {
    if (!WIFSIGNALED(status))
        exit(WEXITSTATUS(status));
    /* A shell stops a script on Ctrl-C only if its child died of it. */
    int fatal = WTERMSIG(status);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, fatal);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(fatal, SIG_DFL);
    raise(fatal);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    exit(128 + fatal);
}
