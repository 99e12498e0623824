/* Adds a build to an SQLite database, whole or not at all. schema.sql has the tables. */
#ifndef CCPROF_RENDER_EXPORT_DATABASE_H
#define CCPROF_RENDER_EXPORT_DATABASE_H

#include "profile/graph/analysis.h"

/* The analysis must be finished. Returns NULL, or the cause of a failure, which the caller frees.
 */
char *database_add(const char *path, const char *profile, struct analysis *analysis,
                   struct build *build);

#endif
