#include "cli/loading.h"

#include "cli/cli.h"
#include "cli/output.h"
#include "profile/read/load.h"
#include "profile/read/time_trace_file.h"
#include "profile/util/paths.h"

void cli_load(const char *path, const struct unit_visitor *visitor, struct build *build) {
    struct load_options options = {.progress = cli_progress, .with_samples = true};
    if (visitor)
        options.visitor = *visitor;
    char *problem = load_profile(path, &options, build);
    if (problem && has_suffix(problem, time_trace_other_json))
        cli_fail("%s (a saved report works with `ccprof report` and `ccprof diff` only)", problem);
    if (problem)
        cli_fail("%s", problem);
    output_protect_build(path, build);
}
