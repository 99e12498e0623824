/* Runs the recorded command as if ccprof were not between it and its caller. */
#ifndef CCPROF_CLI_SUPERVISE_H
#define CCPROF_CLI_SUPERVISE_H

#include "profile/record/speed_probe.h"

#include <sys/resource.h>
#include <sys/types.h>

struct ending {
    pid_t pid;
    int status; /* As wait gives it. */
    struct rusage usage;
    struct speed_probe probe; /* How fast the machine was meanwhile. */
};

/* If there is no such command to run, says so, and exits as a shell would. */
void supervise_check_command(const char *name);

/* Calls `become` in a child, which it must replace or end, and passes signals on to the child
 * until it has ended. */
struct ending supervise_run(void (*become)(void *context), void *context);

/* Says why the command could not be run, and exits as a shell would. */
_Noreturn void supervise_cannot_run(const char *name, int error);

#endif
