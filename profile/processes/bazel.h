/* Bazel runs each action in a folder of links, and by default in a sandbox that can write nowhere
 * else. These give all the paths that they have in the workspace. */
#ifndef CCPROF_PROCESSES_BAZEL_H
#define CCPROF_PROCESSES_BAZEL_H

#include "profile/model/build.h"

/* Sets each action's `workspace`, and warns of sandboxes that kept ccprof out of `recording`. */
void bazel_place_processes(struct build *build, const char *recording);

/* These do nothing unless the process is part of an action. */
void bazel_place_unit(const struct process *process, struct unit *unit);
/* The part of a file's path below another repository's folder, or NULL. */
const char *bazel_external_part(const struct process *process, const char *path);

bool bazel_is_sandbox(const struct process *process);

#endif
