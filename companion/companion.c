/* The companion's one export. */
#include "companion/outputs.h"
#include "companion/redirect.h"

__attribute__((visibility("default"))) const struct companion ccprof_companion = {
    .abi = COMPANION_ABI,
    .redirect = redirect_functions,
    .write_trace = outputs_write_trace,
    .pack_unit = outputs_pack_unit,
    .pass_tree = outputs_pass_tree,
};
