/* What the readers of a unit's records share. Each returns whether its record is sound. */
#ifndef CCPROF_READ_RECORD_READER_H
#define CCPROF_READ_RECORD_READER_H

#include "profile/model/unit.h"

struct reader {
    struct unit *unit;
    const char **strings; /* By number; 0 is the empty string. */
    size_t string_count;
    const struct stack_record **stacks; /* The latest of each thread. */
    size_t parsed_count; /* The includes that a parser has come to after the lexer. */
    bool stopped;
    bool is_open;
    bool out_of_memory;
};

/* Whether `number`, which counts from 1, names one of `count` records. */
static inline bool names_one(uint32_t number, size_t count) {
    return number >= 1 && number <= count;
}

/* The records that --probe and --ir-sizes add. */
bool read_probe_glob(struct reader *reader, const void *bytes);
bool read_probe(struct reader *reader, const void *bytes);
bool read_probe_calls(struct reader *reader, const void *bytes);
bool read_probe_event(struct reader *reader, const void *bytes);
bool read_ir_size(struct reader *reader, const void *bytes);

#endif
