#include "cli/supervise.h"

#include "cli/cli.h"
#include "profile/util/spawn.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

void supervise_cannot_run(const char *name, int error) {
    bool is_unknown = error == ENOENT && !strchr(name, '/');
    cli_say("%s: %s%s", name, is_unknown ? "command not found" : strerror(error),
            error == ENOENT && strpbrk(name, " =") ? " (for a shell's syntax, use `sh -c '...'`)"
                                                   : "");
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static int why_not_runnable(const char *path) {
    struct stat status;
    if (stat(path, &status) < 0 || access(path, X_OK) < 0)
        return errno == ENOTDIR ? ENOENT : errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

void supervise_check_command(const char *name) {
    int error = strchr(name, '/') ? why_not_runnable(name) : ENOENT;
    const char *search = getenv("PATH");
    AUTO_FREE char *folders = xstrdup(search ? search : "/bin:/usr/bin");
    for (char *rest = folders; error && name[0] && !strchr(name, '/') && rest;) {
        const char *folder = strsep(&rest, ":");
        AUTO_FREE char *path = concat(folder[0] ? folder : ".", "/", name, NULL);
        if (why_not_runnable(path) == 0)
            error = 0;
    }
    if (error)
        supervise_cannot_run(name, error);
}

/* The terminal signals the whole process group, except that a hang-up goes to the session's leader
 * alone. A signal from the child itself is one that it sent to its group. */
static bool needs_passing_on(const siginfo_t *signal, pid_t child) {
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo == SIGALRM || (signal->si_signo == SIGHUP && getsid(0) == getpid());
    return signal->si_pid != child;
}

/* What the command is to inherit, as if ccprof were not there. */
struct start {
    sighandler_t handler;
    void (*become)(void *context);
    void *context;
};

static int start_command(const void *context) {
    const struct start *start = context;
    signal(SIGCHLD, start->handler);
    start->become(start->context);
    return ENOEXEC;
}

struct ending supervise_run(void (*become)(void *context), void *context) {
    static const int watched[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t signals;
    sigset_t inherited_mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
    /* Were it ignored, the child's status would be thrown away. */
    struct start start = {signal(SIGCHLD, SIG_DFL), become, context};
    struct ending ending = {
        .pid = spawn_start(
            &(struct spawn){.mask = &inherited_mask, .prepare = start_command, .context = &start})};
    if (ending.pid < 0)
        cli_fail("cannot start the command: %s", strerror(-ending.pid));
    while (wait4(ending.pid, &ending.status, WNOHANG, &ending.usage) != ending.pid) {
        siginfo_t received;
        struct timespec interval = speed_probe_interval(&ending.probe);
        if (sigtimedwait(&signals, &received, &interval) < 0)
            speed_probe_sample(&ending.probe);
        else if (received.si_signo != SIGCHLD && needs_passing_on(&received, ending.pid))
            kill(ending.pid, received.si_signo);
    }
    /* Whatever happens to our own messages, the status must be the command's. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return ending;
}
