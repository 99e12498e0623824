/* Edits like those of a working day, for cargo. Its incremental cache spares so much that only a
 * real edit in a built copy shows what one costs. Each adds a line to a function. */
#ifndef CCPROF_TUNE_TYPICAL_EDITS_H
#define CCPROF_TUNE_TYPICAL_EDITS_H

#include "profile/replay/project.h"
#include "profile/replay/real_build.h"

#define TYPICAL_EDIT_COUNT 5

struct typical_edit {
    const char *path;
    unsigned commits; /* Of git's latest. */
    double ns[2];     /* Of each side's build after it, once that is timed. */
};

typedef VECTOR(struct typical_edit) typical_edit_list;

/* So many, in the files of the plan's crates that git's history changes most, or else in the
 * largest. Where those are few, each gets several. Free the items. */
typical_edit_list typical_edits_choose(struct project *project, const struct plan *plan,
                                       struct view *view, size_t count);

/* Makes each in turn on both sides, which must be built, and builds those at once. It drops an edit
 * that does not compile. `savings`, unless it is NULL, gets a double for each step's key: its part
 * of what the average edit saves. Returns false if it has timed none, or has had to stop. */
bool typical_edits_time(typical_edit_list *edits, struct experiment *experiment,
                        const command_list *commands, struct map *savings);

/* With each weighted by its commits, if there is a history. */
double typical_edits_mean(const typical_edit_list *edits, enum side side);

/* Of the difference between the two means. */
double typical_edits_margin(const typical_edit_list *edits);

#endif
