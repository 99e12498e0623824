/* What fixes do to a folder that is built already, and to the builds after an edit. */
#ifndef CCPROF_TUNE_REBUILDING_H
#define CCPROF_TUNE_REBUILDING_H

#include "profile/replay/project.h"
#include "profile/replay/real_build.h"
#include "profile/tune/objection.h"

struct rebuilding {
    struct project *project;
    struct experiment *experiment; /* Both sides have been built, and have their plans. */
    command_list applying;
    command_list building;
    struct build_side built;
};

/* Copies the plain side, before a comparison takes its objects away. */
void rebuilding_keep_built(struct rebuilding *rebuilding);

/* Applies the fixes to that copy and builds; then edits a source and a header there, and builds
 * again. The objection has no reason if all is well. */
struct objection rebuilding_check(struct rebuilding *rebuilding);

#endif
