/* Reads the file that one compile leaves, whether it is finished, killed or still being written.
 * It trusts no length or number in the file. */
#ifndef CCPROF_READ_UNIT_FILE_H
#define CCPROF_READ_UNIT_FILE_H

#include "profile/model/unit.h"

/* Far above a real compile: at granularity 0 a million scopes take 40 MB. */
#define UNIT_FILE_MAX_BYTES ((uint64_t)4 << 30)

/* Fills `unit`, for unit_settle and unit_free. Returns NULL, or the cause of a failure, after
 * which there is nothing to free. */
const char *unit_file_read(const char *path, enum utf8_repair repair, struct unit *unit);

/* Reads and checks the header alone. `*running` tells whether the writer lives. */
const char *unit_file_peek(const char *path, struct unit_header *header, bool *running);

/* The cause given for a file that a live writer has only just created. */
extern const char unit_file_starting[];

#endif
