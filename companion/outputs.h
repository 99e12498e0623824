/* What a unit leaves besides its mapped file. Each output appears whole or not at all. */
#ifndef CCPROF_OUTPUTS_H
#define CCPROF_OUTPUTS_H

#include <stdint.h>

/* See struct companion. */
const char *outputs_write_trace(const char *unit_path, const char *trace_path);
const char *outputs_pack_unit(const char *unit_path);
const char *outputs_pass_tree(const char *unit_path, uint64_t now_ns, char **text);

#endif
