/* The command lines of compiles as they would be with a fix. All their outputs are in the scratch
 * folder. */
#ifndef CCPROF_TUNE_COMMANDS_H
#define CCPROF_TUNE_COMMANDS_H

#include "profile/tune/tune.h"

enum purpose {
    PURPOSE_BUILD, /* With the build's own flags. */
    PURPOSE_CHECK, /* To assembly, which no optimiser has touched. */
};

struct command_line oldcmd_compile(struct tune *tune, const struct compile *compile,
                                   enum purpose purpose, const char *output);
/* Sets its file for that purpose. */
struct command_line oldcmd_precompile(struct tune *tune, struct precompiled *precompiled,
                                      enum purpose purpose);
/* Only parses a file with a source's flags, and then `more`, from line 2 of a file with that stem.
 */
#define PROBE_STEM "-probe"
struct command_line oldcmd_try_file(struct tune *tune, const struct source *source,
                                    const char *tree, const char *path, const char *more);

/* What tells apart the sources that can be one batch, or those that can share a precompiled header.
 */
const char *oldcmd_key(struct tune *tune, const struct source *source, bool is_for_precompiling);

/* The pieces that a build must be given too. `tree` may be NULL. */
const char *oldcmd_batch_text(struct tune *tune, const struct compile *batch, const char *tree);
const char *oldcmd_header_text(struct tune *tune, const struct precompiled *precompiled,
                               const char *tree);
void oldcmd_add_making(word_list *words, const struct source *source, const char *header,
                       const char *input);
void oldcmd_add_using(struct tune *tune, word_list *words, const struct source *source,
                      const char *header);
/* A batch or a header names files by their whole paths. This keeps __FILE__ as it was. May be NULL.
 */
const char *oldcmd_file_map(struct tune *tune, const struct source *source, const char *tree);

static inline const char *oldcmd_precompiled_suffix(const struct source *source) {
    return source->is_clang ? ".pch" : ".gch";
}

#endif
