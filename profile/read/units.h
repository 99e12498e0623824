/* Makes a recording's units from its processes and the insides that some of them left. */
#ifndef CCPROF_READ_UNITS_H
#define CCPROF_READ_UNITS_H

#include "profile/model/build.h"

struct unit_file {
    struct process *process;
    uint64_t start_epoch_ns;
    const char *path;             /* NULL for a job that is seen from outside only. */
    const struct process *leader; /* The first step of its job, which units_load finds. */
};

typedef VECTOR(struct unit_file) unit_files;

/* Adds to the list, and reorders it. Returns how many files it could read. */
size_t units_load(struct build *build, unit_files *files, const struct load_options *options);

/* Reads an inside once more, settled as it was. Returns NULL, or the cause of a failure. */
const char *units_reread(const struct unit_inside *inside, struct unit *unit);

#endif
