/* Turns the records of one log into processes, with their parents, times and statuses. */
#ifndef CCPROF_READ_PROCESS_TREE_H
#define CCPROF_READ_PROCESS_TREE_H

#include "profile/model/build.h"

struct log_entry {
    union {
        struct log_header header;
        struct log_start start;
        struct log_end end;
        struct log_large_exit large_exit;
        struct log_hold hold;
        struct log_memory memory;
    };
    const char *strings; /* Those that follow the fixed part. */
    size_t order;        /* In the file. */
};

/* Reorders the entries. `images` is as for process_log_read. Fails if they nest too deeply. */
bool process_tree_build(struct build *build, struct log_entry *entries, size_t count,
                        struct map *images);

#endif
