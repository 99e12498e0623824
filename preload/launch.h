/* Starts a program in such a way that the recording follows it: its environment gets back what the
 * build took out, or loses the preload if that would harm it. Safe after vfork: it keeps everything
 * on the stack. */
#ifndef CCPROF_LAUNCH_H
#define CCPROF_LAUNCH_H

#include "preload/launch_request.h"

/* Returns what `run` did. */
int launch(const struct launch *launch);

#endif
