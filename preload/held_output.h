/* What a kept job prints. It is held until the job has ended, so that a run that is stopped has
 * printed nothing. What must be passed on sooner is not passed on again by a later run. */
#ifndef CCPROF_HELD_OUTPUT_H
#define CCPROF_HELD_OUTPUT_H

#include "preload/base.h"

#define HELD_STREAMS 2

struct held_stream {
    int target;  /* The real one. */
    int reading; /* Negative if there is nothing to read. */
    int writing;
    char *bytes;
    size_t size;
    uint64_t *lines; /* The digests of those that have been passed on. */
    size_t line_count;
    size_t repeated; /* The first so many of them have been printed by this run too. */
};

struct held_output {
    struct held_stream streams[HELD_STREAMS];
    bool is_merged; /* Both lead to one file, so the first stream takes them, in their order. */
    bool is_prompt; /* Each line is passed on at once. */
};

/* Before each run. A terminal's place is taken by another, so that the job keeps its colours. Fails
 * if that or a pipe cannot be had, and the job then prints directly. */
bool held_output_open(struct held_output *output);
/* After the fork, in the job and in its keeper. */
void held_output_enter(const struct held_output *output);
void held_output_leave(struct held_output *output);

/* Takes some of what has been printed, and does not wait for more. */
void held_output_read(struct held_output *output);
/* One of these ends each run. */
void held_output_pass_on(struct held_output *output);
void held_output_discard(struct held_output *output);

#endif
