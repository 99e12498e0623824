/* Diverts functions by rewriting their entries. */
#ifndef CCPROF_REDIRECT_H
#define CCPROF_REDIRECT_H

#include "include/companion.h"

/* See struct companion. */
const char *redirect_functions(const struct redirect *redirects, size_t count);
void redirect_watch(struct watch *const *watches, size_t count, void (*leave)(void));

struct function_extent redirect_unwrap(struct function_extent function);

#endif
