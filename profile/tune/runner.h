/* Runs commands, several at once, within a budget of CPU time. All that they print goes to files in
 * a scratch folder. */
#ifndef CCPROF_TUNE_RUNNER_H
#define CCPROF_TUNE_RUNNER_H

#include "profile/util/memory.h"

#include <signal.h>

typedef VECTOR(const char *) word_list;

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

struct runner {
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
const char *runner_open(struct runner *runner);
void runner_close(struct runner *runner);

/* A new name in the scratch folder. */
const char *runner_path(struct runner *runner, const char *suffix);

/* Starts them in order, and frees their words. Returns false if it has had to stop. */
bool runner_run(struct runner *runner, struct run *runs, size_t count);

/* The line that best says why it failed. */
const char *runner_error(struct runner *runner, const struct run *run);

static inline double runner_room(const struct runner *runner) {
    return runner->stop ? 0 : runner->budget_ns - runner->used_ns;
}

static inline void words_add(word_list *words, const char *const *more) {
    for (; *more; more++)
        VECTOR_PUSH(words, *more);
}

#endif
