/* Where a cause's file is in the repository, going by the variables of GitHub Actions and GitLab
 * CI. */
#ifndef CCPROF_RENDER_REPOSITORY_H
#define CCPROF_RENDER_REPOSITORY_H

#include "profile/util/memory.h"

#include <jansson.h>

/* From the repository's top, or from this folder outside CI. NULL if it has no file there. */
const char *repository_path(struct arena *arena, const json_t *verdict, const json_t *cause);

/* The address of its line, or NULL. */
const char *repository_link(struct arena *arena, const json_t *verdict, const json_t *cause);

#endif
