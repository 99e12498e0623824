/* Shell patterns, for the names of programs and options. */
#ifndef CCPROF_PATTERNS_H
#define CCPROF_PATTERNS_H

#include <fnmatch.h>
#include <stdbool.h>
#include <stddef.h>

/* The patterns end with NULL. */
static inline bool matches_any(const char *text, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MATCHES(text, ...) matches_any(text, LIST(__VA_ARGS__))

#endif
