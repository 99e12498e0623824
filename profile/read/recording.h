/* Reads a recording folder into a build. */
#ifndef CCPROF_READ_RECORDING_H
#define CCPROF_READ_RECORDING_H

#include "profile/model/build.h"

/* Whether the folder holds a log or a unit file. */
bool recording_is_in(const char *folder);

/* Fills a fresh build. A file that cannot be read becomes a warning. Returns NULL, or if nothing
 * could be read, a message, which the caller frees. */
char *recording_load(const char *folder, const struct load_options *options, struct build *build);

#endif
