/* Ties each compile on a distcc worker to the client that asked for it. */
#ifndef CCPROF_DISTRIBUTED_H
#define CCPROF_DISTRIBUTED_H

#include "profile/tools/jobs.h"

/* Gives each worker its client, and cuts a daemon's life down to the time of its work. */
void distributed_link(struct build *build);

/* If the process works for a client, replaces a compile's temporary names with the client's. Fails,
 * with a warning, if that client is not one of this build's. */
bool distributed_rename(struct build *build, struct process *process, struct job *job);

bool distributed_is_daemon(const struct process *process);

#endif
