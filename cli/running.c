#include "cli/running.h"

#include "cli/library.h"

static void announce(const char *activity) {
    cli_say("%s", activity);
}

static void show_progress(size_t done, size_t total) {
    cli_show_progress("ran", "commands", done, total);
}

void running_begin(struct runner *runner, double budget_ns, unsigned jobs) {
    *runner =
        (struct runner){library_find(), jobs, budget_ns, announce, show_progress, .scratch = NULL};
    const char *problem = runner_open(runner);
    if (problem)
        cli_fail("%s", problem);
}
