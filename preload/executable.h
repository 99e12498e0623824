/* Looks at a program just before it is run, to learn whether the library may be preloaded into it.
 * Safe after vfork, which rules out libelf. */
#ifndef CCPROF_EXECUTABLE_H
#define CCPROF_EXECUTABLE_H

#include "include/process_format.h"
#include "preload/files.h"
#include "preload/launch_request.h"

#include <limits.h>

/* Looks for `name` on PATH, passing over the file `except` unless that is NULL. */
bool executable_find(const char *name, const struct stat *except, char path[PATH_MAX]);

/* The file that the request names, or a negative number. */
int executable_open(const struct launch *request);

/* Takes the descriptor, which may be negative. A script counts as its interpreter, and a file that
 * cannot be read as an ordinary program. */
enum blind_spot executable_inspect(int fd);

#endif
