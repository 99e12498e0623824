/* Reads the log of a build's processes. It trusts no length in the file. */
#ifndef CCPROF_READ_PROCESS_LOG_H
#define CCPROF_READ_PROCESS_LOG_H

#include "profile/model/build.h"

/* About ten million processes. */
#define PROCESS_LOG_MAX_BYTES ((uint64_t)4 << 30)

/* Adds the log's processes to the build, and to `images`, a map from an image's id to a pointer to
 * its process, which is NULL if --memory-limit stopped it. Damaged records become a warning.
 * Returns NULL, or the cause if none could be read. */
const char *process_log_read(const char *path, struct build *build, struct map *images);

/* The cause given for a log whose first record is yet to come. */
extern const char process_log_starting[];

#endif
