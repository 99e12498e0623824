/* The functions of a loaded file that the user's globs match. */
#ifndef CCPROF_PROBING_MATCHES_H
#define CCPROF_PROBING_MATCHES_H

#include "companion/elf_file.h"

#define MOST_GLOBS 256
#define NEAR_NAMES 3
#define LONGEST_PROBE_NAME 4096

struct near_name {
    char *name;
    unsigned likeness;
};

struct globs {
    size_t count;
    const char *texts[MOST_GLOBS];
    struct near_name near[MOST_GLOBS][NEAR_NAMES]; /* Most alike first. */
};

struct match {
    size_t glob;
    const char *symbol;
    struct function_extent function;
};

/* Shows `visit` each symbol and glob that match, and adds to the globs' near names. */
void matches_find(const void *address, struct globs *globs, const char *cache,
                  void (*visit)(const struct match *match));

/* The symbol as people write it, with its parameters. */
void matches_name(const char *symbol, char name[LONGEST_PROBE_NAME]);

#endif
