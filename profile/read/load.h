/* Reads whatever the user names as a profile. */
#ifndef CCPROF_READ_LOAD_H
#define CCPROF_READ_LOAD_H

#include "profile/model/build.h"
#include "profile/util/json_file.h"

/* As json_file_text, for a path that may be a saved report. */
char *load_saved_text(const char *path, size_t *size, char **problem);

/* Fills `build`, for build_free whatever the result. Returns NULL, or a message, which the caller
 * frees. */
char *load_profile(const char *path, const struct load_options *options, struct build *build);

/* Reads one unit's inside again, for unit_free. Returns NULL, or the cause of a failure. */
const char *load_unit(const struct build_unit *summary, const struct unit_inside *inside,
                      struct unit *unit);

/* Shows the visitor each unit's inside again. */
void load_revisit(struct build *build, const struct unit_visitor *visitor);

#endif
