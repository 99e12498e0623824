/* What `ccprof record` says as it ends. */
#ifndef CCPROF_SUMMARY_H
#define CCPROF_SUMMARY_H

#include <stdbool.h>
#include <stdint.h>

/* Tells of the units in the folder that began since then. */
void summary_say(const char *folder, uint64_t since_epoch_ns, bool is_counted);

#endif
