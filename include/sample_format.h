/* The native stacks of one program image, shared by their writer and their reader. docs/format.md
 * describes them. Each record is one write. */
#ifndef CCPROF_SAMPLE_FORMAT_H
#define CCPROF_SAMPLE_FORMAT_H

#include <stdint.h>

/* The file is named after the image's id. */
#define SAMPLES_SUFFIX ".ccsamp"
#define DEFAULT_SAMPLE_HZ 97
#define MOST_SAMPLE_HZ 1000
#define MOST_SAMPLE_FRAMES 250
#define LONGEST_BUILD_ID 32

enum sample_record_type {
    SAMPLE_MODULE = 1,
    SAMPLE_STACK
};

struct sample_header {
    uint32_t type;
    uint32_t size; /* Of the whole record, and a multiple of 8. */
};

/* A loaded file, before the first stack that is in it. Its path follows, and then a NUL. */
struct sample_module {
    struct sample_header header;
    uint64_t start;
    uint64_t end;
    uint64_t base; /* What the loader added to the file's addresses. */
    /* These two stand in for a build id that it lacks. */
    uint64_t file_size;
    uint64_t modified_epoch_ns;
    uint64_t build_id_size;
    uint8_t build_id[LONGEST_BUILD_ID];
};

/* The addresses follow, innermost first. */
struct sample_stack {
    struct sample_header header;
    uint64_t unit_start_epoch_ns; /* Of the unit that was open, or 0. */
    uint64_t cpu_ns;              /* The time that it stands for. */
    uint32_t node;                /* In that unit: the innermost scope, */
    uint32_t detail;              /* and the innermost detail that is a string. */
};

#endif
