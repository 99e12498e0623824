/* What a report and `why` say of memory. */
#ifndef CCPROF_QUERY_MEMORY_SECTION_H
#define CCPROF_QUERY_MEMORY_SECTION_H

#include "profile/graph/analysis.h"

#include <jansson.h>

/* The rows live in the arena. */
void memory_section_fill(table *rows, struct arena *arena, const struct analysis *analysis);
void memory_section_describe(json_t *object, const struct row *row);

/* These add their keys to a report's `build`, to a row of its `units`, and to an answer of `why`.
 */
void memory_section_describe_build(json_t *object, const struct analysis *analysis);
void memory_section_describe_unit(json_t *object, const struct build_unit *unit);
void memory_section_explain(json_t *answer, struct arena *arena, const struct analysis *analysis,
                            const struct name *subject, size_t top);

#endif
