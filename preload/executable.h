/* Looks at a program just before it is run, to learn whether the library may be preloaded into it.
 * Safe after vfork, which rules out libelf. */
#ifndef CCPROF_EXECUTABLE_H
#define CCPROF_EXECUTABLE_H

#include "include/process_format.h"
#include "preload/base.h"

/* `path` is as execveat takes it, or with `search`, as execvp does. A script counts as its
 * interpreter, and a file that cannot be read as an ordinary program. */
enum blind_spot executable_inspect(int folder, const char *path, bool search);

#endif
