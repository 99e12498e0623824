/* Writes this image's native stacks. It is for a signal handler, on any thread. */
#ifndef CCPROF_SAMPLE_FILE_H
#define CCPROF_SAMPLE_FILE_H

#include "include/sample_format.h"
#include "preload/base.h"

/* Call it once, outside any handler. Fails if there is no folder to write in. */
bool sample_file_prepare(void);

struct sample {
    struct sample_stack stack;
    void *frames[MOST_SAMPLE_FRAMES];
};

void sample_file_write(struct sample *sample, size_t frame_count);

#endif
