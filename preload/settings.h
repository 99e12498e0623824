/* The CCPROF_* variables, as the process found them. Read once, without allocating; after the
 * constructor any thread may ask. */
#ifndef CCPROF_SETTINGS_H
#define CCPROF_SETTINGS_H

#include "include/own_program.h"
#include "preload/base.h"

#include <limits.h>

#define SETTINGS_PASSED_ON 9

/* A variable that children get back if the build clears it. */
struct passed_setting {
    const char *name;
    const char *variable; /* NAME=value, or NULL if it was not set. */
};

enum counting {
    COUNTING_OFF,
    COUNTING_PLAIN,
    COUNTING_ATOMIC
};

struct settings {
    enum counting counting;
    uint64_t granularity_ns;
    bool granularity_ignored; /* The variable was set, but not to a number. */
    unsigned sample_hz;
    const char *probes; /* Or NULL. */
    bool probes_ignored;
    char job; /* The value of JOB_VARIABLE, or 0. */
    bool ir_sizes;
    bool shows_values;
    bool trace;
    bool debug;
    const char *directory; /* Absolute, or NULL if it cannot be made so. */
    const char *library;   /* This library's absolute path, or NULL. */
    const char *program;   /* A path that opens the program, or NULL. */
    const char *given_directory;
    const char *first_folder; /* The working folder as the process began, or empty. */
    struct passed_setting passed_on[SETTINGS_PASSED_ON];
};

const struct settings *settings(void);

/* Tells all that this process starts that it is part of a job. */
void settings_enter_job(void);

/* getenv on any environment, which may be NULL. Programs such as bash replace getenv itself. */
const char *settings_find(char *const *environment, const char *name);

/* Prints a line on stderr if CCPROF_DEBUG asks for it. */
void debug(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
