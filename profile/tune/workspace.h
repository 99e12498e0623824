/* A copy of a cargo workspace, and builds of it in a scratch target folder. Each is recorded, so
 * that its crates can be told apart, and the checks that no setting changes can measure the
 * machine. */
#ifndef CCPROF_TUNE_WORKSPACE_H
#define CCPROF_TUNE_WORKSPACE_H

#include "profile/tune/trial.h"

/* What a compile, a link or a script's run costs, at the speed of the recording. */
struct step_cost {
    double ns;
    double checking_ns; /* In rustc's `analysis`. */
    double wall_ns;
    uint64_t peak_rss_bytes;
    const char *package; /* Its folder in the user's recording, or NULL. */
};

struct workspace {
    struct tune *tune;
    const struct build_unit *crate; /* The user's costliest, which edits go to. */
    const struct process *cargo;
    const char *root; /* The folder under which the copy has its whole path. */
    word_list caches; /* The incremental ones of the builds so far. */
};

struct rebuild {
    struct map
        costs; /* Of struct step_cost, for the steps that ran, at the speed of the machine. */
    double cpu_ns;
    const char *error; /* NULL if it succeeded. */
};

/* Finds the crate and the cargo. Returns NULL, or why the build cannot be run again. */
const char *workspace_find(struct workspace *workspace, struct tune *tune);
/* Returns false if the runner has stopped. */
bool workspace_copy(struct workspace *workspace);

/* The steps of the user's recording. */
struct map workspace_recorded_costs(struct workspace *workspace);

/* Builds with those lines of TOML. Cargo does again only what they change, unless `is_clean`. */
struct rebuild workspace_build(struct workspace *workspace, const word_list *settings,
                               bool is_clean);

/* Moves the crate's first source down by a line, and builds. */
struct rebuild workspace_edit(struct workspace *workspace, const word_list *settings);

/* Writes a file's copy without the lines that the edits remove. */
bool workspace_apply(struct workspace *workspace, const char *path, const line_edit_list *edits);

#endif
