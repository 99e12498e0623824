/* What a command would add to a build's units. */
#ifndef CCPROF_PROCESSES_UNIT_CANDIDATE_H
#define CCPROF_PROCESSES_UNIT_CANDIDATE_H

#include "profile/model/build.h"

/* What becomes a unit, unless a later one has its output. */
struct unit_candidate {
    enum unit_kind kind;
    const char *folder;
    const char *name;
    const char *output; /* Or empty. */
    const char *tool;
    /* Two jobs with the same are one thing built twice. The caller frees it. NULL if that cannot be
     * told. */
    char *identity;
};

/* If the process is a compiler cache, the source or the crate that it was asked for; or NULL. */
static inline const char *candidates_cached_source(const struct process *process) {
    const char *crate = invocation_last(&process->invocation, ARGUMENT_CRATE_NAME).value;
    return process_role(process) != ROLE_CACHE ? NULL
           : crate[0]                          ? crate
                                               : process->invocation.input;
}

#endif
