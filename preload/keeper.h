/* Under a limit on memory, a compile or a link forks before its main. The child does the work. The
 * parent is its keeper: it waits for the recorder's word, may stop the child and fork another, and
 * ends as the last one did. So the build sees one process, with one output and one status. */
#ifndef CCPROF_KEEPER_H
#define CCPROF_KEEPER_H

#include "include/job_protocol.h"

#include <stdbool.h>

struct kept_job {
    struct job_identity identity;
    bool is_repeatable;  /* If not, it only waits for its turn. */
    bool is_listened_to; /* The build acts on its messages while it runs. */
};

/* hooks/ defines this. It says whether this program is a job. */
bool describe_job(struct kept_job *job) __attribute__((weak, visibility("hidden")));

/* Call it once the session has begun, and before any hook is attached. In a job, it returns only in
 * the process that is to do the work. */
void keeper_start(void);

#endif
