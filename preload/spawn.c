/* The calls that make a process and run a program in it, in one step. */
#include "preload/exports.h"
#include "preload/launch.h"
#include "preload/libc.h"
#include "preload/symbols.h"

#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct spawn {
    pid_t pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    const void *caller;
    int last_errno;
};

/* Before glibc 2.15, posix_spawn gave a file without #! to the shell, and code that was linked
 * then still gets that version. Such code does not name the newer one. */
static void *old_spawn_for(const void *caller, bool search) {
    const char *name = search ? "posix_spawnp" : "posix_spawn";
    struct loaded_file file;
    bool is_old = symbols_file_at(caller, &file) && symbols_has_name(&file, name) &&
                  !symbols_has_name(&file, "GLIBC_2.15");
    return is_old ? exports_find_next(name, EXPORT_SUPERSEDED) : NULL;
}

static int run_spawn(const struct launch *request, char *const *environment) {
    struct spawn *spawn = request->context;
    __typeof__(posix_spawn) *function = request->search ? LIBC(posix_spawnp) : LIBC(posix_spawn);
    errno = spawn->last_errno;
    int error = function(&spawn->pid, request->path, spawn->actions, spawn->attributes,
                         request->arguments, environment);
    if (error == ENOEXEC && (function = old_spawn_for(spawn->caller, request->search)))
        error = function(&spawn->pid, request->path, spawn->actions, spawn->attributes,
                         request->arguments, environment);
    spawn->last_errno = error ? error : errno;
    return error;
}

#define SPAWN_HOOK(name, searches)                                                                \
    EXPORT int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions, \
                    const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {     \
        struct spawn spawn = {                                                                    \
            .actions = file_actions, .attributes = attrp, .caller = CALLER, .last_errno = errno}; \
        int error = launch(&(struct launch){AT_FDCWD, path, searches, argv, envp, &spawn.pid,     \
                                            run_spawn, &spawn});                                  \
        errno = spawn.last_errno;                                                                 \
        if (!error && pid)                                                                        \
            *pid = spawn.pid;                                                                     \
        return error;                                                                             \
    }

SPAWN_HOOK(posix_spawn, false)
SPAWN_HOOK(posix_spawnp, true)

struct shell {
    const char *command;
    const char *mode; /* NULL for system. */
    int status;
    FILE *pipe;
    int error;
};

/* The host may jump out of the call, and then goes on using the copy. */
static char **copy_to_heap(char *const *environment) {
    size_t count = 0;
    size_t size = sizeof(char *);
    for (; environment[count]; count++)
        size += sizeof(char *) + strlen(environment[count]) + 1;
    char **copy = malloc(size);
    if (!copy)
        return NULL;
    char *text = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        copy[i] = text;
        text = stpcpy(text, environment[i]) + 1;
    }
    copy[count] = NULL;
    return copy;
}

/* These take no environment, so the process's own is swapped for the call. Another thread might
 * change it meanwhile, so a process with threads passes its own on as it is. */
static int run_shell(const struct launch *request, char *const *environment) {
    struct shell *shell = request->context;
    char **own = environ;
    char **copy =
        libc_is_single_threaded() && environment != own ? copy_to_heap(environment) : NULL;
    if (copy)
        environ = copy;
    errno = shell->error;
    if (shell->mode)
        shell->pipe = LIBC(popen)(shell->command, shell->mode);
    else
        shell->status = LIBC(system)(shell->command);
    shell->error = errno;
    if (copy && environ == copy) {
        environ = own;
        free(copy);
    }
    return 0;
}

static struct shell launch_shell(const char *command, const char *mode) {
    static const pid_t unknown_child;
    struct shell shell = {.command = command, .mode = mode, .error = errno};
    char *arguments[] = {"sh", "-c", (char *)command, NULL};
    launch(&(struct launch){AT_FDCWD, _PATH_BSHELL, false, arguments, environ, &unknown_child,
                            run_shell, &shell});
    errno = shell.error;
    return shell;
}

EXPORT int system(const char *command) {
    return launch_shell(command, NULL).status;
}

EXPORT FILE *popen(const char *command, const char *modes) {
    return launch_shell(command, modes).pipe;
}
