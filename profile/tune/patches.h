/* Fixes as patches, and the commands that apply those. */
#ifndef CCPROF_TUNE_PATCHES_H
#define CCPROF_TUNE_PATCHES_H

#include "profile/tune/tuning.h"

#define SOURCES_PATCH "sources.patch"
#define BUILD_PATCH "build.patch"

struct patches {
    edit_list source_edits;
    edit_list all_edits; /* With those to the build's files. */
    change_list changes;
};

/* Of the first so many. */
struct patches patches_make(struct tuning *tuning, const candidate_list *candidates, size_t count);
void patches_free(struct patches *patches);

/* From the files with some edits to those with others, with paths from `top`. */
const char *patches_diff(struct tuning *tuning, const edit_list *from, const edit_list *to,
                         const char *top);

/* Writes each of the change's files into its stores, without and with the edits. */
void patches_fill_change(struct tuning *tuning, const edit_list *edits, struct change *change);

/* Applies one of the folder's patches. */
const char *patches_command(struct arena *arena, const char *folder, const char *name);

/* For a shell in the project's top folder. `folder` has the patches, as seen from there. Free the
 * items. */
word_list patches_commands(struct tuning *tuning, const struct patches *patches,
                           const char *folder);

/* Writes them to the scratch folder, and gives the commands that apply them from there. Free the
 * items. */
command_list patches_stage(struct tuning *tuning, const struct patches *patches);

#endif
