/* The libc functions that the process hooks stand in for. They are found as the library loads,
 * because a hook may run after vfork or in a signal handler, where dlsym must not. */
#ifndef CCPROF_LIBC_H
#define CCPROF_LIBC_H

#define LIBC_FUNCTIONS(X) \
    X(execve)             \
    X(execvpe)            \
    X(execveat)           \
    X(fexecve)            \
    X(posix_spawn)        \
    X(posix_spawnp)       \
    X(system)             \
    X(popen)              \
    X(wait4)              \
    X(waitid)             \
    X(_exit)              \
    X(__cxa_atexit)       \
    X(__libc_start_main)  \
    X(pthread_create) X(sigaction) X(signal) X(__sysv_signal) X(pthread_sigmask)

enum libc_function {
#define X(name) LIBC_##name,
    LIBC_FUNCTIONS(X)
#undef X
    LIBC_FUNCTION_COUNT
};

void *libc_function(enum libc_function function);

/* The next definition of `name` after ours. */
#define LIBC(name) ((__typeof__(name) *)libc_function(LIBC_##name))

#endif
