/* How processes end: a parent's wait tells of a child that was killed, and a process's own exit
 * tells of one whose parent is not recorded. All of these may run in signal handlers. */
#include "preload/libc.h"
#include "preload/session.h"
#include "preload/unit.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t reap(pid_t pid, int *status, int options, struct rusage *usage) {
    int own_status;
    struct rusage own_usage;
    status = status ? status : &own_status;
    usage = usage ? usage : &own_usage;
    pid_t child = LIBC(wait4)(pid, status, options, usage);
    if (child > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)))
        session_log_wait(child, *status, usage);
    return child;
}

EXPORT pid_t wait(int *stat_loc) {
    return reap(-1, stat_loc, 0, NULL);
}

EXPORT pid_t waitpid(pid_t pid, int *stat_loc, int options) {
    return reap(pid, stat_loc, options, NULL);
}

EXPORT pid_t wait3(int *stat_loc, int options, struct rusage *usage) {
    return reap(-1, stat_loc, options, usage);
}

EXPORT pid_t wait4(pid_t pid, int *stat_loc, int options, struct rusage *usage) {
    return reap(pid, stat_loc, options, usage);
}

EXPORT int waitid(idtype_t idtype, id_t id, siginfo_t *infop, int options) {
    int result = LIBC(waitid)(idtype, id, infop, options);
    if (result != 0 || !infop || infop->si_pid == 0)
        return result;
    if (infop->si_code == CLD_EXITED)
        session_log_wait(infop->si_pid, W_EXITCODE(infop->si_status, 0), &(struct rusage){0});
    else if (infop->si_code == CLD_KILLED || infop->si_code == CLD_DUMPED)
        session_log_wait(infop->si_pid, W_EXITCODE(0, infop->si_status), &(struct rusage){0});
    return result;
}

/* Shells and lld leave this way, and run no handler. */
EXPORT void _exit(int status) {
    unit_before_quick_exit(status);
    session_log_exit(status);
    LIBC(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status) {
    _exit(status);
}
