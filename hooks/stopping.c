#include "hooks/stopping.h"

#include "include/job_protocol.h"
#include "include/tool_names.h"
#include "preload/files.h"
#include "preload/libc.h"
#include "preload/patterns.h"
#include "preload/settings.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

static pid_t own_pid;

/* Other threads go on until the process has gone, and might take a token or write a file again. So
 * a child waits for that, and the keeper waits for the child. */
static void tidy_up(int number) {
    int tokens = stopping_take_tokens();
    int ends[2];
    if (getpid() == own_pid && pipe2(ends, O_CLOEXEC) == 0 &&
        syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        file_close(ends[1]);
        syscall(SYS_read, ends[0], &(char){0}, 1);
        stopping_give_tokens(tokens);
        stopping_remove_folders();
        syscall(SYS_exit_group, 0);
    }
    kill(getpid(), number);
}

static bool redirect(const struct entry_hook *hooks) {
    const char *problem =
        hooks ? entries_attach((const struct entry_hook *const[]){hooks, NULL}, RTLD_DEFAULT, NULL)
              : NULL;
    if (problem)
        debug("`%s` is not watched, so a stop may leave something behind: %s", hooks->names[0],
              problem);
    return hooks && !problem;
}

__attribute__((constructor(107))) static void attach(void) {
    if (!libc_can_record_units() || settings()->job != JOB_IS_AROUND)
        return;
    KEEP_ERRNO;
    bool is_rustc = MATCHES(program_invocation_short_name, "rustc", "clippy-driver");
    struct sigaction action;
    if (!(is_rustc || MATCHES(program_invocation_short_name, "lto1", LLD_NAMES)) ||
        LIBC(sigaction)(SIGTERM, NULL, &action) < 0 || action.sa_handler != SIG_DFL)
        return;
    own_pid = getpid();
    bool has_tokens = redirect(stopping_token_hooks());
    bool has_folders = is_rustc && redirect(stopping_folder_hooks());
    action = (struct sigaction){.sa_handler = tidy_up, .sa_flags = (int)SA_RESETHAND};
    if (has_tokens || has_folders)
        LIBC(sigaction)(SIGTERM, &action, NULL);
}
