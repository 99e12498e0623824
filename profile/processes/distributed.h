/* Ties each compile on a distcc worker to the client that asked for it. */
#ifndef CCPROF_PROCESSES_DISTRIBUTED_H
#define CCPROF_PROCESSES_DISTRIBUTED_H

#include "profile/model/build.h"
#include "profile/processes/unit_candidate.h"
#include <stdbool.h>

/* Gives each worker its client, and cuts a daemon's life down to the time of its work. */
void distributed_link(struct build *build);

/* The paths in preprocessed text start from the client's folder, and not from the worker's. */
void distributed_place_unit(const struct process *process, struct unit *unit);

/* If the process works for a client, replaces a compile's temporary names with the client's. Fails,
 * with a warning, if that client is not one of this build's. */
bool distributed_rename(struct build *build, struct process *process,
                        struct unit_candidate *candidate);

bool distributed_is_daemon(const struct process *process);

#endif
