/* Which processes compile or link, what, and under which name. */
#ifndef CCPROF_PROCESSES_CANDIDATES_H
#define CCPROF_PROCESSES_CANDIDATES_H

#include "profile/model/build.h"
#include "profile/model/unit.h"
#include "profile/processes/unit_candidate.h"
#include <stdbool.h>

/* Links each driver's steps on one source. */
void candidates_link_steps(struct build *build);

static inline struct process *candidates_first_step(struct process *process) {
    while (process->previous_step)
        process = process->previous_step;
    return process;
}

/* The linker that a step of GCC's link-time optimisation works for, or NULL. */
struct process *candidates_link_of(const struct process *process);

/* Whether it is a file of a build system's test of the toolchain. */
bool candidates_is_probes_file(const char *folder, const char *path);

/* Whether a process that left no inside begins a job. */
bool candidates_is_begun_by(const struct process *process);

/* Describes the job of which the process is a step. `inside` is what it left, or NULL. Fails if the
 * job only preprocesses, or is a build system's test of the toolchain. */
bool candidates_describe(struct build *build, struct process *process, const struct unit *inside,
                         struct unit_candidate *candidate);

#endif
