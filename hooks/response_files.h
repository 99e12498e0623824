/* A long command line goes into a file `@FILE`, which is gone by the time that the recording is
 * read. So the log keeps those of compilers and linkers, but not those of `curl -d @secret`. Safe
 * after vfork. */
#ifndef CCPROF_RESPONSE_FILES_H
#define CCPROF_RESPONSE_FILES_H

#include "preload/session.h"

void response_files_annotate(const struct annotation *annotation, bool is_known_tool);

#endif
