/* Reads clang's own traces, from a file or a tree of folders, into a build. */
#ifndef CCPROF_READ_TIME_TRACES_H
#define CCPROF_READ_TIME_TRACES_H

#include "profile/model/build.h"

/* As recording_load. Each trace stands for a process too. */
char *time_traces_load(const char *path, const struct load_options *options, struct build *build);

#endif
