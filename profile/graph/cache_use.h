/* What ccache and sccache were asked for, and what each answer took. */
#ifndef CCPROF_GRAPH_CACHE_USE_H
#define CCPROF_GRAPH_CACHE_USE_H

#include "profile/model/build.h"
#include "profile/model/table.h"

/* Fills a map of rows such as "ccache hits". A miss has the compile's time too. */
void cache_use_find(struct map *rows, const struct build *build);

#endif
