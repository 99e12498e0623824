/* Sets up the runner for a subcommand that runs compilers. Failures end the program. */
#ifndef CCPROF_CLI_RUNNING_H
#define CCPROF_CLI_RUNNING_H

#include "cli/cli.h"
#include "profile/replay/runner.h"

/* From here on the program goes on in a child process. */
void running_begin(struct runner *runner, double budget_ns, unsigned jobs);

#endif
