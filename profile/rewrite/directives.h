/* Reads the preprocessor's lines in the user's files, also in skipped text and in files that no
 * recording has built. */
#ifndef CCPROF_REWRITE_DIRECTIVES_H
#define CCPROF_REWRITE_DIRECTIVES_H

#include "profile/rewrite/codebase.h"

/* Adds the project's unbuilt files, completes the inclusions of all, and puts them in order. */
void directives_read(struct codebase *self);

/* After the end of the line that has `at`, with any that it continues on. */
const char *directives_line_end(const char *at);

#endif
