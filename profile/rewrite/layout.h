/* The lines of a file, and how to add text among them in its own style. */
#ifndef CCPROF_REWRITE_LAYOUT_H
#define CCPROF_REWRITE_LAYOUT_H

#include "profile/rewrite/codebase.h"

/* Of the line that has the offset. The end is after its end of line. */
size_t layout_line_start(const struct file *file, size_t offset);
size_t layout_line_end(const struct file *file, size_t offset);

/* Whether the line that begins, or that ends, at the offset is blank. */
bool layout_is_blank_after(const struct file *file, size_t offset);
bool layout_is_blank_before(const struct file *file, size_t offset);

/* The start of the line, or of the comments just above it. */
size_t layout_start_with_comments(const struct file *file, size_t offset);

/* The spaces that begin the line. */
const char *layout_indentation(struct codebase *self, const struct file *file, size_t offset);

/* `lines` within the namespaces, which are as in facts.h. `gap` stands around them. */
const char *layout_in_namespaces(struct codebase *self, const struct file *file,
                                 const char *namespaces, const char *lines, const char *gap);

/* The text gets the file's ends of lines. */
void layout_replace(struct codebase *self, edit_list *edits, const struct file *file,
                    struct range range, const char *text);

/* At the start of a line, or at the end of the file. */
void layout_insert(struct codebase *self, edit_list *edits, const struct file *file, size_t offset,
                   const char *lines);

/* The lines as the project's `.clang-format` would have them; or as they are, if it has none. */
const char *layout_format(struct codebase *self, const struct file *file, const char *lines);

#endif
