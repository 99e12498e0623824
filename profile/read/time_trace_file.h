/* Reads one file of clang's own -ftime-trace, from clang 9 on, plain or gzipped. */
#ifndef CCPROF_READ_TIME_TRACE_FILE_H
#define CCPROF_READ_TIME_TRACE_FILE_H

#include "profile/model/unit.h"

/* Fills a settled unit, for unit_free. Returns NULL, or the cause of a failure, which the caller
 * frees. */
char *time_trace_file_read(const char *path, struct unit *unit);

/* Fills the inside of a unit from its `harvest`, or notes why not. */
void time_trace_unpack_harvest(struct unit *unit);

/* The cause given for a file of another kind. */
extern const char time_trace_other_json[];

#endif
