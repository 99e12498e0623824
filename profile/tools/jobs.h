/* Which processes compile or link, what, and under which name. */
#ifndef CCPROF_TOOLS_JOBS_H
#define CCPROF_TOOLS_JOBS_H

#include "profile/tools/tools.h"

/* What becomes a unit, unless a later one has its output. */
struct job {
    enum unit_kind kind;
    const char *folder;
    const char *name;
    const char *output; /* Or empty. */
    const char *tool;
    /* Two jobs with the same are one thing built twice. The caller frees it. NULL if that cannot be
     * told. */
    char *identity;
};

/* Links each driver's steps on one source. */
void jobs_link_steps(struct build *build);

static inline struct process *jobs_first_step(struct process *process) {
    while (process->previous_step)
        process = process->previous_step;
    return process;
}

/* The linker that a step of GCC's link-time optimisation works for, or NULL. */
struct process *jobs_link_of(const struct process *process);

/* Whether a process that left no inside begins a job. */
bool jobs_is_begun_by(const struct process *process);

/* Describes the job of which the process is a step. `inside` is what it left, or NULL. Fails if the
 * job only preprocesses, or is a build system's test of the toolchain. */
bool jobs_describe(struct build *build, struct process *process, const struct unit *inside,
                   struct job *job);

/* If the process is a compiler cache, the source or the crate that it was asked for; or NULL. */
const char *jobs_cached_source(const struct process *process);

#endif
