/* A change to the user's files: those that differ, with a copy of each on each side. */
#ifndef CCPROF_REPLAY_CHANGE_H
#define CCPROF_REPLAY_CHANGE_H

#include "profile/compare/pairing.h"
#include "profile/replay/runner.h"

struct change {
    const char *top;
    word_list paths;       /* As plan_path gives them. */
    const char *stores[2]; /* Each has the files of its side under their whole paths. */
    struct arena arena;
};

/* Says whether a file that git neither tracks nor ignores is part of the change. */
struct untracked_rule {
    bool (*is_added)(const void *context, const char *path);
    const void *context;
};

/* The top folder of the git checkout that holds `folder`, which the caller frees; or NULL. */
char *change_find_top(const char *folder);

struct change change_begin(struct runner *runner, const char *top);

/* Each fills a change that has been begun, and returns NULL or a message. The first goes from a
 * commit to the work tree, and the second from the work tree to that with the patch. */
const char *change_since(struct change *change, struct runner *runner, const char *revision,
                         struct untracked_rule rule);
const char *change_by_patch(struct change *change, struct runner *runner, const char *patch);

/* Where that side's copy is. There is no such file if the side lacks it. */
const char *change_file(struct change *change, enum side side, const char *path);

/* Gives the view that side's files. It fails the runner if it cannot. */
void change_apply(struct change *change, enum side side, struct runner *runner, struct view *view);

#endif
