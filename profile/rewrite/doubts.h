/* What text may need that no parser has seen: skipped text, the bodies of macros, arguments that a
 * macro dropped, templates without an instance, and unbuilt files. Each of its words is taken to
 * mean whatever is declared under that name. */
#ifndef CCPROF_REWRITE_DOUBTS_H
#define CCPROF_REWRITE_DOUBTS_H

#include "profile/rewrite/codebase.h"

/* Adds to the words what such text seems to declare. Call it for all files before the next. */
void doubts_add_meanings(struct codebase *self, struct file *file);

/* `reaches` are the file's own. */
void doubts_add_needs(struct codebase *self, struct file *file, const uint8_t *reaches);

#endif
