/* Ties each compile on a distcc worker to the client that asked for it. */
#ifndef CCPROF_DISTRIBUTED_H
#define CCPROF_DISTRIBUTED_H

#include "profile/build.h"

/* Completes each process's `remote`, and cuts a daemon's life down to the time of its work. */
void distributed_link(struct build *build);

bool distributed_is_daemon(const struct process *process);

#endif
