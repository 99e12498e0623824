#include "profile/tune/runner.h"

#include "include/times.h"
#include "profile/util/files.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/spawn.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_ERROR 200

struct child {
    struct run *run;
    pid_t pid;
    double start_ns;
};
typedef VECTOR(struct child) child_list;

static sigset_t taken_signals(void) {
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGTERM};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    return signals;
}

const char *replayer_open(struct replayer *runner) {
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && temporary[0] == '/' ? temporary : P_tmpdir;
    char *folder = (char *)say(&runner->arena, "%s/ccprof-tune-XXXXXX", temporary);
    if (!mkdtemp(folder))
        return say(&runner->arena, "%s: cannot make a folder there: %s", temporary,
                   strerror(errno));
    runner->scratch = folder;
    sigset_t signals = taken_signals();
    sigprocmask(SIG_BLOCK, &signals, &runner->former_mask);
    return NULL;
}

void replayer_close(struct replayer *runner) {
    files_remove_tree(runner->scratch);
    sigset_t signals = taken_signals();
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &runner->former_mask, NULL);
}

const char *replayer_path(struct replayer *runner, const char *suffix) {
    return say(&runner->arena, "%s/%u%s", runner->scratch, ++runner->files, suffix);
}

/* Without what would make a compiler write elsewhere, or report in another language. */
static word_list make_environment(struct replayer *runner) {
    word_list variables = {0};
    for (char **at = environ; *at; at++) {
        if (!MATCHES(*at, "CCPROF_*", "LD_PRELOAD=*libccprof*", "TMPDIR=*", "LANGUAGE=*",
                     "DEPENDENCIES_OUTPUT=*", "SUNPRO_DEPENDENCIES=*", "CC_*_FILE=*", "CCACHE_*"))
            VECTOR_PUSH(&variables, *at);
    }
    words_add(&variables, LIST(say(&runner->arena, "TMPDIR=%s", runner->scratch),
                               "CCACHE_DISABLE=1", "LANGUAGE=C"));
    VECTOR_PUSH(&variables, NULL);
    return variables;
}

static void start(struct replayer *runner, struct run *run, const word_list *variables,
                  child_list *children) {
    struct command_line *command = &run->command;
    run->log = replayer_path(runner, ".log");
    VECTOR_PUSH(&command->words, NULL);
    const char *program = command->program ? command->program : command->words.items[0];
    pid_t pid =
        spawn_start(&(struct spawn){program, command->words.items, variables->items,
                                    command->folder, run->log, .mask = &runner->former_mask});
    const char *cause = pid < 0 ? say(&runner->arena, "%s: %s", program, strerror(-pid)) : NULL;
    if (cause)
        files_write(run->log, cause, strlen(cause));
    else
        VECTOR_PUSH(children, (struct child){run, pid, (double)clock_ns(CLOCK_MONOTONIC)});
}

static void reap(struct replayer *runner, child_list *children, int options) {
    for (size_t i = children->count; i-- > 0;) {
        int status;
        struct rusage usage;
        if (wait4(children->items[i].pid, &status, options, &usage) <= 0)
            continue;
        struct run *run = children->items[i].run;
        run->has_succeeded = status == 0;
        run->cpu_ns = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
                      (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
        run->peak_rss_bytes = (uint64_t)usage.ru_maxrss * 1024;
        runner->used_ns += run->cpu_ns;
        children->items[i] = children->items[--children->count];
    }
}

/* Those that run are taken to have had a core, as far as there are cores. */
static bool is_over_budget(const struct replayer *runner, const child_list *children) {
    double running_ns = 0;
    VECTOR_FOR_EACH (child, children)
        running_ns += (double)clock_ns(CLOCK_MONOTONIC) - child->start_ns;
    double cores = spawn_core_count();
    double share = cores < (double)children->count ? cores / (double)children->count : 1;
    return runner->used_ns + running_ns * share >= runner->budget_ns;
}

bool replayer_run(struct replayer *runner, struct run *runs, size_t count) {
    word_list variables = make_environment(runner);
    sigset_t signals = taken_signals();
    child_list children = {0};
    for (size_t next = 0; !runner->stop && (next < count || children.count);) {
        bool starts = next < count && children.count < runner->jobs;
        int signal = sigtimedwait(&signals, NULL, &(struct timespec){0, starts ? 0 : 100000000});
        reap(runner, &children, WNOHANG);
        if (signal > 0 && signal != SIGCHLD)
            runner->stop = "it was interrupted";
        else if ((next < count || children.count) && is_over_budget(runner, &children))
            runner->stop = "the budget ran out";
        else if (starts)
            start(runner, &runs[next++], &variables, &children);
        runner->progress(next - children.count, count);
    }
    VECTOR_FOR_EACH (child, &children)
        kill(-child->pid, SIGKILL);
    reap(runner, &children, 0);
    runner->progress(count, count);
    for (size_t i = 0; i < count; i++) {
        free(runs[i].command.words.items);
        runs[i].command.words = (word_list){0};
    }
    free(children.items);
    free(variables.items);
    return !runner->stop;
}

const char *replayer_error(struct replayer *runner, const struct run *run) {
    AUTO_FREE char *log = run->log ? files_read(run->log, NULL) : NULL;
    const char *error = log ? strstr(log, "error: ") : NULL;
    const char *line = error ? error + strlen("error: ") : log ? log : "";
    size_t size = strcspn(line, "\n");
    return arena_text(&runner->arena, line, size < LONGEST_ERROR ? size : LONGEST_ERROR);
}
