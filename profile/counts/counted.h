/* What counted programs ran. */
#ifndef CCPROF_COUNTS_COUNTED_H
#define CCPROF_COUNTS_COUNTED_H

#include "include/count_format.h"
#include "profile/model/build.h"

/* One version of a source file. */
struct counted_file {
    const char *folder; /* These two are as the compiler had them. */
    const char *name;
    const char *path;
    struct count_file version;
    bool is_outdated; /* A later version was counted too. */
};

struct counted_place {
    const struct counted_file *file;
    uint32_t line;
    uint32_t column;
    uint32_t counter;
    uint32_t site;
    uint64_t count;
};

typedef VECTOR(struct counted_place) counted_places;

/* One build of a function: the same source, and the same instructions. */
struct counted_function {
    const char *symbol;
    const struct counted_file *file;
    uint32_t line;
    uint32_t counter_count;
    uint64_t *counters; /* The first is its calls. */
    struct counted_place *places;
    size_t place_count;
};

struct counts {
    bool was_counted; /* The profile has a file of counts, if only an empty one. */
    VECTOR(struct counted_function *) functions; /* By path and line. None is outdated. */
    counted_places places;                       /* Of all functions, by path, line and column. */
    counted_places lines; /* The most of any place on each line, in the same order. */
    struct map files;
    struct map builds; /* Of struct counted_function. */
    struct arena arena;
};

#endif
