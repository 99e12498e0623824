/* The one way to start a process. */
#ifndef CCPROF_UTIL_SPAWN_H
#define CCPROF_UTIL_SPAWN_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct spawn {
    const char *program; /* Its path, or a name on PATH. */
    const char *const *arguments;
    const char *const *environment;
    const char *folder; /* NULL for this one. */
    /* It receives all that is printed, and is opened before `prepare`. With one, the process has no
     * input, and a group of its own, so that all that it starts can be stopped. With NULL it is
     * part of our own job. */
    const char *log;
    int output; /* If not 0, a descriptor that takes the log's place as standard output. */
    const sigset_t *mask; /* NULL for ours. */
    /* Runs in the child, before it enters the folder, and may replace it. Returns 0 or an errno. */
    int (*prepare)(const void *context);
    const void *context;
};

/* Returns its pid, or a negative errno. */
pid_t spawn_start(const struct spawn *spawn);

/* What a command printed, with a NUL after it, which the caller frees; or NULL if it failed. `size`
 * may be NULL. */
char *spawn_output(const char *folder, const char *const *arguments, size_t *size);

/* Runs a command to its end. `log` receives all that it prints. */
bool spawn_succeeds(const char *folder, const char *const *arguments, const char *log);

/* Ends this program in the way that a child ended; `status` is as wait gives it. */
_Noreturn void spawn_end_like(int status);

/* How many this process may run on. */
unsigned spawn_core_count(void);

#endif
