/* How often git's latest commits have changed each file. */
#ifndef CCPROF_UTIL_HISTORY_H
#define CCPROF_UTIL_HISTORY_H

#include "profile/util/map.h"

#define HISTORY_COMMITS 200

/* Fills a map from absolute paths to an unsigned, for the checkout that holds `path`. It stays
 * empty if there is none, or no git. */
void history_read(const char *path, struct map *changes);

#endif
