#include "profile/replay/scratch.h"

#include "profile/replay/descendants.h"
#include "profile/util/files.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/spawn.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#define STEM "ccprof-scratch-"
#define LEAST_ROOM_BYTES (1 << 20)

/* A folder is in use while it is locked. One that is empty may be about to be. */
static void sweep(struct arena *arena, const char *temporary) {
    DIR *listing = opendir(temporary);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *path = MATCHES(entry->d_name, STEM "??????")
                               ? say(arena, "%s/%s", temporary, entry->d_name)
                               : NULL;
        int fd = path ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
        struct stat status;
        if (fd < 0)
            continue;
        if (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
            faccessat(fd, "tmp", F_OK, 0) == 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
            files_remove_tree(path);
        close(fd);
    }
    if (listing)
        closedir(listing);
}

/* The terminal signals the worker too. */
_Noreturn static void guard(const char *folder, pid_t worker, const sigset_t *signals) {
    int status = 0;
    for (pid_t ended = 0; ended != worker;) {
        siginfo_t received;
        ended = waitpid(-1, &status, WNOHANG);
        if (ended == 0 && sigwaitinfo(signals, &received) > 0 && received.si_signo != SIGCHLD &&
            (received.si_code != SI_KERNEL || received.si_signo == SIGHUP))
            kill(worker, received.si_signo);
    }
    descendants_kill();
    files_remove_tree(folder);
    spawn_end_like(status);
}

static bool start_worker(const char *folder) {
    sigset_t signals;
    sigset_t former;
    sigfillset(&signals);
    sigdelset(&signals, SIGTSTP);
    sigdelset(&signals, SIGCONT);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &former);
    fflush(NULL);
    descendants_adopt();
    pid_t worker = fork();
    if (worker > 0)
        guard(folder, worker, &signals);
    sigprocmask(SIG_SETMASK, &former, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    descendants_adopt();
    return worker == 0;
}

const char *scratch_open(struct arena *arena, const char **problem) {
    const char *given = getenv("TMPDIR");
    given = given && given[0] ? given : P_tmpdir;
    AUTO_FREE char *temporary = realpath(given, NULL);
    char *folder = temporary ? (char *)say(arena, "%s/" STEM "XXXXXX", temporary) : NULL;
    if (folder)
        sweep(arena, temporary);
    int lock = folder && mkdtemp(folder) ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (lock >= 0 && flock(lock, LOCK_EX) == 0 && mkdirat(lock, "tmp", S_IRWXU) == 0 &&
        start_worker(folder))
        return folder;
    *problem = say(arena, "%s: cannot make a scratch folder there: %s; set TMPDIR to another",
                   given, strerror(errno));
    if (lock >= 0)
        files_remove_tree(folder);
    return NULL;
}

bool scratch_is_full(const char *folder) {
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 &&
           ((double)disk.f_bavail * (double)disk.f_frsize < LEAST_ROOM_BYTES ||
            (disk.f_files && !disk.f_favail));
}
