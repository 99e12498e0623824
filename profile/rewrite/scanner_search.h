/* Finds the scanner, and a libclang for it. */
#ifndef CCPROF_REWRITE_SCANNER_SEARCH_H
#define CCPROF_REWRITE_SCANNER_SEARCH_H

#include "profile/rewrite/rewrite.h"

struct scanner {
    const char *path;
    const char *variables[2]; /* As in a task. */
};

/* Returns NULL, or in a sentence what is missing. */
const char *scanner_search(const struct rewrite_request *request, struct scanner *scanner);

#endif
