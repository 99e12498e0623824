/* A host's call that starts a program. */
#ifndef CCPROF_LAUNCH_REQUEST_H
#define CCPROF_LAUNCH_REQUEST_H

#include "preload/base.h"
#include <sys/types.h>

struct launch {
    int folder; /* With `path`, as execveat takes them. */
    const char *path;
    bool search; /* A bare name is looked for on PATH. */
    char *const *arguments;
    char *const *environment;
    /* Where `run` leaves the new process's pid, or NULL if the program replaces this one. */
    const pid_t *child;
    /* Makes the host's call with this environment, and returns 0 or an errno. */
    int (*run)(const struct launch *launch, char *const *environment);
    void *context;
};

#endif
