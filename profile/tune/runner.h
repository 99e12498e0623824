/* Runs commands, several at once, within a budget of CPU time. All that they print goes to files in
 * a scratch folder. */
#ifndef CCPROF_TUNE_RUNNER_H
#define CCPROF_TUNE_RUNNER_H

#include "profile/util/memory.h"

#include "profile/util/word_list.h"
#include <signal.h>

struct command_line {
    const char *folder;
    const char *program; /* Its path, or NULL to look for the first word. */
    word_list words;
};

struct run {
    struct command_line command;
    bool has_succeeded;
    double cpu_ns;
    uint64_t peak_rss_bytes;
    const char *log;
};
typedef VECTOR(struct run) run_list;

struct replayer {
    const char *scratch;
    unsigned jobs;
    double budget_ns;
    double used_ns;
    const char *stop; /* Why it runs no more, or NULL. */
    void (*progress)(size_t done, size_t total);
    struct arena arena;
    unsigned files;
    sigset_t former_mask;
};

/* Makes the scratch folder, and from here on takes the signals that would end the program. Returns
 * NULL, or the cause of a failure. */
const char *replayer_open(struct replayer *runner);
void replayer_close(struct replayer *runner);

/* A new name in the scratch folder. */
const char *replayer_path(struct replayer *runner, const char *suffix);

/* Starts them in order, and frees their words. Returns false if it has had to stop. */
bool replayer_run(struct replayer *runner, struct run *runs, size_t count);

/* The line that best says why it failed. */
const char *replayer_error(struct replayer *runner, const struct run *run);

static inline double replayer_room(const struct replayer *runner) {
    return runner->stop ? 0 : runner->budget_ns - runner->used_ns;
}

#endif
