/* Finds and redirects a set of the host's functions, which are of use only together. */
#ifndef CCPROF_ENTRIES_H
#define CCPROF_ENTRIES_H

#include <stdbool.h>

#define MOST_SIGNATURES 4

/* A list of these ends with a NULL name. */
struct entry_hook {
    const char *names[MOST_SIGNATURES]; /* A host has one of them. */
    void *replacement;                  /* NULL for what is only called or read. */
    void **original;
    bool *has_first_name; /* May be NULL. */
    bool may_be_wrapper;  /* See the companion's `unwrap`. */
};

/* `lists` ends with NULL. The names are for dlsym in `scope`, unless `static_code` says in which
 * file's symbol table they are. Returns NULL, or the reason why nothing was redirected. */
const char *entries_attach(const struct entry_hook *const *lists, void *scope,
                           const void *static_code);

#endif
