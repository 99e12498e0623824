/* Finds functions by name. Going through all of rustc's symbols takes longer than a small compile,
 * so a build does it once. What it remembers is only where to look: each name is checked again. */
#ifndef CCPROF_FUNCTION_SEARCH_H
#define CCPROF_FUNCTION_SEARCH_H

#include "include/companion.h"

/* See struct companion. */
const char *function_search(const void *address, const char *const *names,
                            struct function_extent *functions, size_t count, const char *cache);

#endif
