/* A folder in $TMPDIR that does not outlive the program, nor does any process that works in it. */
#ifndef CCPROF_REPLAY_SCRATCH_H
#define CCPROF_REPLAY_SCRATCH_H

#include "profile/util/memory.h"

/* Makes the folder, and removes any that an earlier run has left. From here on the program goes on
 * in a child, while its first process waits to clear up. Returns the folder's real path; or NULL,
 * with the cause in `*problem`. */
const char *scratch_open(struct arena *arena, const char **problem);

/* Whether too little is left of its disk to compile. */
bool scratch_is_full(const char *folder);

#endif
