/* Diverts functions by rewriting their entries. */
#ifndef CCPROF_REDIRECT_H
#define CCPROF_REDIRECT_H

#include "include/companion.h"

/* See struct companion. */
const char *redirect_functions(const struct redirect *redirects, size_t count);

#endif
