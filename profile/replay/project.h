/* The user's folders that a build works in, and the views of them that an experiment needs. */
#ifndef CCPROF_REPLAY_PROJECT_H
#define CCPROF_REPLAY_PROJECT_H

#include "profile/replay/change.h"
#include "profile/replay/experiment.h"

struct project {
    const char *top;
    struct recorded *recorded; /* May be NULL. */
    word_list roots;
    struct map tracked; /* Its keys are git's files. */
    struct map history; /* As history_read gives it, once that is needed. */
};

enum copy_kind {
    COPY_FOR_REPLAY, /* All that a compile may read. */
    COPY_CLEAN,      /* For the build tool, which then makes everything. */
    COPY_AS_BUILT,   /* For the build tool, which then makes what has changed. */
};

void project_init(struct project *project, const char *top, struct recorded *recorded);

/* Opens the side's view on the user's files, or on those of another view of that kind. It fails the
 * runner if it cannot. */
void project_copy(struct project *project, struct runner *runner, struct build_side *side,
                  enum copy_kind kind, const struct build_side *from);

/* Makes a build tool take the file for one that has just been edited. */
void project_touch(struct view *view, const char *path);

/* The outermost folder around `path` that a build was configured in, below `limit`; or NULL. */
const char *project_build_folder(const char *path, const char *limit);

/* An untracked_rule. */
bool project_is_added(const void *project, const char *path);

#endif
