/* A snapshot of the user's folders, in which commands run. They see it at the real paths where the
 * kernel allows that, and otherwise at longer ones. Every path that is passed in is a real one. */
#ifndef CCPROF_REPLAY_VIEW_H
#define CCPROF_REPLAY_VIEW_H

#include "profile/replay/confinement.h"
#include <sys/stat.h>

struct view {
    const char *store; /* It has each root under its whole path. Those of all views are as long. */
    const word_list *roots;
    struct confinement confinement;
    word_list variables; /* What its commands must have in their environment. */
    struct arena arena;
};

/* Says which files and folders a view is to have. */
struct selection_of_files {
    bool (*takes)(const void *context, const char *path, const struct stat *status);
    const void *context;
    bool is_for_build_tool; /* Its build files must then lead to the view, and may be written. */
};

/* `store` is a new name in the scratch folder. The files come from the view `from`, or with NULL
 * from the user. Returns NULL, or the cause of a failure. */
const char *view_open(struct view *view, const char *scratch, const char *store,
                      const word_list *roots, const struct view *from,
                      const struct selection_of_files *selection);
/* It also removes its files. */
void view_close(struct view *view);

bool view_has(const struct view *view, const char *path);

/* Where this program finds the view's file. */
const char *view_file(struct view *view, const char *path);

/* A word of a command, or a folder, as the view's commands must be given it; and the way back. */
const char *view_spell(struct view *view, const char *word);
const char *view_unspell(struct view *view, const char *word);

/* These replace a file, and never write through a link. With NULL for its bytes, the first
 * removes it. They fail with errno set. */
bool view_write(struct view *view, const char *path, const char *bytes, size_t size);
bool view_copy_in(struct view *view, const char *path, const char *from);
/* `from` is in the scratch folder, and no command will write to it. */
bool view_link_in(struct view *view, const char *path, const char *from);

/* Whether both have the file, with the same bytes but for the names of their stores. */
bool view_files_match(struct view *const views[2], const char *path);

#endif
