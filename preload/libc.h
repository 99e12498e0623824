/* The C library that the process has, and those of its functions that our hooks stand in for. They
 * are found as the library loads, because a hook may run after vfork or in a signal handler. */
#ifndef CCPROF_LIBC_H
#define CCPROF_LIBC_H

#include "preload/base.h"

#include <pthread.h>

// clang-format off
#define LIBC_FUNCTIONS(X)                                        \
    X(execve) X(execvpe) X(execveat) X(fexecve)                  \
    X(posix_spawn) X(posix_spawnp) X(system) X(popen)            \
    X(wait4) X(waitid) X(_exit) X(flock)                                  \
    X(setuid) X(setreuid) X(setresuid)                           \
    X(__cxa_atexit) X(__libc_start_main) X(pthread_create)       \
    X(sigaction) X(signal) X(__sysv_signal) X(sigprocmask) X(pthread_sigmask)
// clang-format on

enum libc_function {
#define X(name) LIBC_##name,
    LIBC_FUNCTIONS(X)
#undef X
    LIBC_FUNCTION_COUNT
};

void *libc_function(enum libc_function function);

/* The next definition of `name` after ours. Before glibc 2.34, execveat and the two pthread
 * functions may be NULL. */
#define LIBC(name) ((__typeof__(name) *)libc_function(LIBC_##name))

/* Whether it is glibc 2.17 or later. If not, every hook only passes its call on. */
bool libc_can_follow_processes(void);

/* Whether it has dlopen too, which the inside of a compiler needs. */
bool libc_can_record_units(void);

/* False if that is not known. */
bool libc_is_single_threaded(void);

/* pthread_once, which before glibc 2.34 a program without threads lacks. */
void libc_once(pthread_once_t *once, void (*function)(void));

struct stack_bounds {
    uintptr_t start; /* Both are 0 if they are not known. */
    uintptr_t end;
};

/* The calling thread's. It may allocate. */
struct stack_bounds libc_own_stack(void);

void libc_call_in_forked_child(void (*function)(void));

#endif
