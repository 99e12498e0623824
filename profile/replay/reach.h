/* Which steps of a recorded build a change reaches, and whether replaying them is enough. */
#ifndef CCPROF_REPLAY_REACH_H
#define CCPROF_REPLAY_REACH_H

#include "profile/replay/change.h"
#include "profile/replay/experiment.h"

/* Files that a build is taken not to use, unless a compile reads them. */
#define PROSE_NAMES                                                                               \
    "*.md", "*.rst", "*.adoc", "*.png", "*.jpg", "*.svg", "*.pdf", "*/LICEN[CS]E*", "*/COPYING*", \
        "*/README*", "*/.git*", "*/.clang-*", "*/.editorconfig"

/* Why only the build's own tool can show what the change does, or NULL. */
const char *reach_need_of_build_tool(struct recorded *recorded, struct change *change);

/* Whether the recording has every step of its build, as that of a clean one does. */
bool reach_is_whole_build(const struct recorded *recorded);

/* The side that the recording is more like. */
enum side reach_recorded_side(const struct recorded *recorded, struct change *change);

/* Notes which of the recorded steps would read in the view just what they read then. What the
 * others read is no longer known. */
void reach_check_steps(struct recorded *recorded, struct view *view);

/* A file of the user's that the step read, itself or through its precompiled header, and that is no
 * longer as it was then; or NULL. */
const char *reach_changed_read(const struct recorded *recorded, const struct step *step);

/* Fills `plan` with the steps of `from`. Each that reads one of the paths, or may, is a copy, and
 * so is each that follows from one. */
void reach_make_plan(struct plan *plan, const struct plan *from, const word_list *paths,
                     struct arena *arena);

#endif
