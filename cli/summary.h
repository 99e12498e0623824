/* What `ccprof record` says as it ends. */
#ifndef CCPROF_CLI_SUMMARY_H
#define CCPROF_CLI_SUMMARY_H

#include <stdbool.h>
#include <stdint.h>

/* Tells of one run in the folder, by its id. Others may be going on there. `held_bytes` is the most
 * that a limit on memory saw the build hold, or 0. */
void summary_say(const char *folder, const char *run, uint64_t wall_ns, bool is_counted,
                 uint64_t held_bytes);

#endif
