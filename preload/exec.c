/* Every variant of exec. glibc's call each other directly, so each needs its own hook. They run
 * after vfork and in signal handlers, and allocate nothing. */
#include "preload/launch.h"
#include "preload/libc.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc has it from 2.34 on. */
// NOLINTNEXTLINE(readability-redundant-declaration)
EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags);

static int run_path(const struct launch *request, char *const *environment) {
    (request->search ? LIBC(execvpe) : LIBC(execve))(request->path, request->arguments,
                                                     environment);
    return errno;
}

static int run_at(const struct launch *request, char *const *environment) {
    const int *flags = request->context;
    if (LIBC(execveat))
        LIBC(execveat)(request->folder, request->path, request->arguments, environment, *flags);
    else
        syscall(SYS_execveat, request->folder, request->path, request->arguments, environment,
                *flags);
    return errno;
}

static int run_descriptor(const struct launch *request, char *const *environment) {
    LIBC(fexecve)(request->folder, request->arguments, environment);
    return errno;
}

static int fail_with(int error) {
    errno = error;
    return -1;
}

static int exec(const char *path, bool search, char *const *arguments, char *const *environment) {
    return fail_with(launch(&(struct launch){.folder = AT_FDCWD,
                                             .path = path,
                                             .search = search,
                                             .arguments = arguments,
                                             .environment = environment,
                                             .run = run_path}));
}

static int exec_list(const char *path, bool search, bool has_environment, const char *first,
                     va_list rest) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);

    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(path, search, arguments, has_environment ? va_arg(rest, char *const *) : environ);
}

#define LIST_HOOK(name, search, has_environment)                          \
    EXPORT int name(const char *path, const char *arg, ...) {             \
        va_list rest;                                                     \
        va_start(rest, arg);                                              \
        int result = exec_list(path, search, has_environment, arg, rest); \
        va_end(rest);                                                     \
        return result;                                                    \
    }

LIST_HOOK(execl, false, false)
LIST_HOOK(execle, false, true)
LIST_HOOK(execlp, true, false)

EXPORT int execv(const char *path, char *const argv[]) {
    return exec(path, false, argv, environ);
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[]) {
    return exec(path, false, argv, envp);
}

EXPORT int execvp(const char *file, char *const argv[]) {
    return exec(file, true, argv, environ);
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[]) {
    return exec(file, true, argv, envp);
}

EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags) {
    return fail_with(launch(&(struct launch){.folder = fd,
                                             .path = path,
                                             .arguments = argv,
                                             .environment = envp,
                                             .run = run_at,
                                             .context = &flags}));
}

/* Unlike execve, it refuses to go without an environment. */
EXPORT int fexecve(int fd, char *const argv[], char *const envp[]) {
    return fail_with(launch(&(struct launch){.folder = fd,
                                             .path = envp ? "" : NULL,
                                             .arguments = argv,
                                             .environment = envp,
                                             .run = run_descriptor}));
}
