/* The counts of a program, shared by their writers and their reader. docs/format.md describes them.
 * A file is a row of blocks, one for each module of each run, and each starts on a page. */
#ifndef CCPROF_COUNT_FORMAT_H
#define CCPROF_COUNT_FORMAT_H

#include <stdint.h>

#define COUNTS_SUFFIX ".cccount"
#define COUNTS_MAGIC 0x544e554f43504343U /* CCPCOUNT */
#define COUNTS_VERSION 1
#define COUNTS_PAGE 4096U
/* A unit's hook of this name says that it has counters, or has no use for any. */
#define COUNTS_HOOK "counters"
#define COUNTS_ADDED "added"

/* The counters follow, and on the next page their table. */
struct count_block {
    uint64_t magic;
    uint64_t version;
    uint64_t counter_count;
    uint64_t table_size;
};

static inline uint64_t count_whole_pages(uint64_t size) {
    return (size + COUNTS_PAGE - 1) / COUNTS_PAGE * COUNTS_PAGE;
}

static inline uint64_t count_table_offset(uint64_t counter_count) {
    return count_whole_pages(sizeof(struct count_block) + counter_count * sizeof(uint64_t));
}

/* In a table, this byte comes before each record. Nothing is aligned. */
enum count_record {
    COUNT_FILE = 1,
    COUNT_FUNCTION,
    COUNT_PLACE,
    COUNT_TERM
};

/* Its folder and its name follow, each with a NUL. Files are numbered from 0. */
struct count_file {
    uint64_t content_hash; /* 0 if the compiler's folder had no such file. */
    uint64_t modified_epoch_ns;
};

/* A source location, in the function whose record comes next. */
struct count_place {
    uint32_t file;
    uint32_t line;
    uint32_t column;  /* 0 for a function's entry. */
    uint32_t counter; /* Among the function's. */
    uint32_t site;    /* Not 0 if the front end inlined it, and the same for all of one copy. */
};

/* In the function whose record comes next, the program leaves the counter `sum` at 0. A reader adds
 * `source` to it, in the order of the records. */
struct count_term {
    uint32_t sum;
    uint32_t source;
};

/* Its symbol follows, with a NUL. Its counters follow those of the one before, entry first. */
struct count_function {
    uint32_t file;
    uint32_t line;
    uint32_t counter_count;
    uint32_t shape; /* A hash of its instructions and their places. */
};

#endif
