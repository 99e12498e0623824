/* Diverts functions by rewriting their entries. */
#ifndef CCPROF_REDIRECT_H
#define CCPROF_REDIRECT_H

#include "include/companion.h"

/* See struct companion. */
const char *redirect_functions(const struct redirect *redirects, size_t count);
void redirect_watch(struct watch *const *watches, size_t count, void (*leave)(void));

struct function_extent redirect_unwrap(struct function_extent function);

struct preceded {
    struct function_extent function;
    void *context;
    const char *problem; /* Why it was left as it was, or NULL. */
};

/* Has `code` run at the entry of as many as it can, which lie in one loaded file: see ARCH_CALL. */
void redirect_precede(struct preceded *functions, size_t count, void *code);

#endif
