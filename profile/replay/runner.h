/* Runs commands in views, several at once, within a budget of CPU time. */
#ifndef CCPROF_REPLAY_RUNNER_H
#define CCPROF_REPLAY_RUNNER_H

#include "profile/replay/view.h"

struct task {
    struct view *view;
    const char *folder;
    const char *program; /* Its path, or NULL to look for the first word. */
    word_list words;
    const char *const *variables; /* They come before the user's, and NULL ends them; or NULL. */
    const char *recording;        /* The folder to record it in, or NULL. */
    /* Neighbours in the list with one group, if it is not 0, keep to the same so many cores. Those
     * of each view run in turn, while the views run at once: they then meet the same load, caches
     * and clock speed. */
    size_t group;
    unsigned shared_cores;
    bool may_use_farm;
    bool is_vital; /* If it fails, the others are given up. */
                   /* The results. */
    bool has_ended;
    bool has_succeeded;

    double cpu_ns;
    const char *log;
};

typedef VECTOR(struct task) task_list;

struct runner {
    const char *library; /* That records. */
    unsigned jobs;       /* 0 for one on each core. */
    double budget_ns;
    void (*announce)(const char *activity);
    void (*progress)(size_t done, size_t total);

    const char *scratch;
    double used_ns;
    const char *stop; /* Why it runs no more, or NULL. */
    bool has_failed;  /* That is no end of the budget, and no interruption. */
    double own_ns;    /* The part of what is used that this process took. */
    unsigned files;
    struct arena arena;
};

/* Set the first five, and zero the rest. From here on, a signal that would end the program only
 * stops the runner. Returns NULL, or the cause of a failure. */
const char *runner_open(struct runner *runner);

/* That signal, or 0. */
int runner_interruption(void);

void runner_fail(struct runner *runner, const char *cause);

/* A new name in the scratch folder. All of one suffix are as long. */
const char *runner_path(struct runner *runner, const char *suffix);

/* Starts them in order, and frees their words. Returns false if it has had to stop. */
bool runner_run(struct runner *runner, struct task *tasks, size_t count);

/* What a task printed, without colours; or NULL. The caller frees it. */
char *runner_read_log(const char *path);

/* What it printed, from its first error on; and the one line that best says why it failed. */
const char *runner_errors(struct runner *runner, const struct task *task);
const char *runner_error(struct runner *runner, const struct task *task);

static inline double runner_room(const struct runner *runner) {
    return runner->stop ? 0 : runner->budget_ns - runner->used_ns;
}

#endif
