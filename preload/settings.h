/* The CCPROF_* variables, as the process found them. Read once, without allocating; after the
 * constructor any thread may ask. */
#ifndef CCPROF_SETTINGS_H
#define CCPROF_SETTINGS_H

#include "preload/base.h"

#include <limits.h>

struct settings {
    uint64_t granularity_ns;
    bool granularity_ignored; /* The variable was set, but not to a number. */
    bool trace;
    bool debug;
    const char *directory; /* Absolute, or NULL if it cannot be made so. */
    const char *library;   /* This library's absolute path, or NULL. */
};

const struct settings *settings(void);

/* Prints a line on stderr if CCPROF_DEBUG asks for it. */
void debug(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
