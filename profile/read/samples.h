/* The native stacks of a recording that was made with --sample. */
#ifndef CCPROF_READ_SAMPLES_H
#define CCPROF_READ_SAMPLES_H

#include "profile/model/build.h"
#include "profile/read/symboliser.h"

/* Stacks that start alike share those frames. */
struct native_frame {
    const struct native_function *function;
    const struct native_frame *caller;
};

/* The frame's caller in the host. Our hooks lie between many, and their time is not in its callees.
 */
static inline const struct native_frame *frame_host_caller(const struct native_frame *frame) {
    do
        frame = frame->caller;
    while (frame && frame->function->is_ours);
    return frame;
}

/* Gives the process the samples in a file. Returns NULL, or why it cannot be read. */
const char *samples_read(const char *path, struct symboliser *symboliser, struct build *build,
                         struct process *process);

/* `[libLLVM.so.19.1]` as `[libLLVM]`, so that two versions can be compared. Any other name stays.
 * The caller frees it. */
char *samples_without_version(const char *name);

/* The innermost frame of the latest sample, or NULL. */
static inline const struct native_frame *samples_latest(const struct process *process) {
    return process->samples.count ? process->samples.items[process->samples.count - 1].innermost
                                  : NULL;
}

/* The sample's scope, or NULL if it was taken outside this unit's. */
const struct unit_node *sample_node(const struct native_sample *sample, const struct unit *unit);
/* The function or item that the scope was working on, or an empty string. */
const char *sample_detail(const struct native_sample *sample, const struct unit *unit);

/* Fills `functions`, outermost first, and returns how many. With a `node`, it leaves out those that
 * lie outside that scope, as far as it can tell. */
size_t sample_functions(const struct native_sample *sample, const struct unit_node *node,
                        const struct native_function *functions[MOST_SAMPLE_FRAMES]);

#endif
