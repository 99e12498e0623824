/* Memory, for people: in a report, and in the outcome of `diff` or `try`. */
#ifndef CCPROF_RENDER_MEMORY_TEXT_H
#define CCPROF_RENDER_MEMORY_TEXT_H

#include "profile/render/story.h"

/* The peak, and what a limit did. `build` is a report's. */
void memory_text_overview(const struct terminal *terminal, const json_t *build);

/* What stands under a row of `units` or of `memory`. */
void memory_text_remarks(struct terminal_table *lines, const json_t *row);

void memory_text_tell_causes(struct story *story, const json_t *outcome, size_t top);

#endif
