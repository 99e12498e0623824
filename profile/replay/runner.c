#include "profile/replay/runner.h"

#include "profile/replay/descendants.h"
#include "profile/replay/scratch.h"
#include "profile/util/files.h"
#include "profile/util/map.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/spawn.h"
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define FULL_DISK \
    "the disk of the scratch folder %s is full; make room there, or set TMPDIR to another"
#define LONGEST_ERROR 200
#define MOST_ERROR_LINES 20
#define LOG_ROOM_BYTES 4096
#define LOOK_INTERVAL_NS 250000000

struct child {
    struct task *task;
    pid_t pid;
    size_t slot;
};

struct batch {
    struct runner *runner;
    struct task *end;
    size_t ended;
    bool is_given_up;
    VECTOR(struct child) children;
    VECTOR(size_t) cores; /* That this process may use. */
    sigset_t former_mask;
};

/* Where a child is to run. */
struct placement {
    const struct view *view;
    cpu_set_t cores;
};

static volatile sig_atomic_t interruption;

static void interrupt(int signal) {
    interruption = signal;
}

int runner_interruption(void) {
    return interruption;
}

static void take_interruptions(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (signal(numbers[i], interrupt) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    }
}

const char *runner_open(struct runner *runner) {
    const char *problem = NULL;
    runner->jobs = runner->jobs ? runner->jobs : spawn_core_count();
    runner->scratch = scratch_open(&runner->arena, &problem);
    take_interruptions();
    return problem;
}

void runner_fail(struct runner *runner, const char *cause) {
    if (scratch_is_full(runner->scratch))
        cause = say(&runner->arena, FULL_DISK, runner->scratch);
    runner->stop = runner->has_failed ? runner->stop : arena_copy(&runner->arena, cause);
    runner->has_failed = true;
}

const char *runner_path(struct runner *runner, const char *suffix) {
    return say(&runner->arena, "%s/%06u%s", runner->scratch, ++runner->files, suffix);
}

/* The first of each name counts. No cache answers, nothing is fetched, and errors are in English.
 */
static word_list make_environment(struct runner *runner, const struct task *task) {
    word_list all = {0};
    if (task->variables)
        words_add(&all, task->variables);
    if (task->recording)
        words_add(&all,
                  LIST(say(&runner->arena, "LD_PRELOAD=%s", runner->library),
                       say(&runner->arena, "CCPROF_DIR=%s", task->recording), "CCPROF_TRACE=0"));
    if (!task->may_use_farm)
        words_add(&all, LIST("DISTCC_HOSTS=localhost", "ICECC=no"));
    words_add_count(&all, task->view->variables.items, task->view->variables.count);
    words_add(&all, LIST("CCACHE_DISABLE=1", "RUSTC_WRAPPER=", "CARGO_NET_OFFLINE=true",
                         "GIT_OPTIONAL_LOCKS=0", "LANGUAGE=C",
                         say(&runner->arena, "PWD=%s", view_spell(task->view, task->folder))));
    for (char **at = environ; *at; at++) {
        if (!MATCHES(*at, "CCPROF_*", "LD_PRELOAD=*libccprof*", "DEPENDENCIES_OUTPUT=*",
                     "SUNPRO_DEPENDENCIES=*", "CC_*_FILE=*", "CCACHE_*", "SCCACHE_*",
                     "MAKEFLAGS=*jobserver*", "GIT_DIR=*", "GIT_INDEX_FILE=*"))
            VECTOR_PUSH(&all, view_spell(task->view, *at));
    }
    struct map names = MAP_OF(bool);
    size_t kept = 0;
    VECTOR_FOR_EACH (variable, &all) {
        bool *is_set = map_get_bytes(&names, *variable, strcspn(*variable, "="));
        all.items[kept] = *variable;
        kept += !*is_set;
        *is_set = true;
    }
    map_free(&names);
    all.count = kept;
    VECTOR_PUSH(&all, NULL);
    return all;
}

static int place(const void *context) {
    const struct placement *placement = context;
    if (CPU_COUNT(&placement->cores))
        sched_setaffinity(0, sizeof placement->cores, &placement->cores);
    /* A compiler that fills the disk must still be able to say so. */
    fallocate(STDERR_FILENO, FALLOC_FL_KEEP_SIZE, 0, LOG_ROOM_BYTES);
    return confinement_enter(&placement->view->confinement);
}

static void finish(struct batch *self, struct task *task, bool has_succeeded) {
    task->has_ended = true;
    task->has_succeeded = has_succeeded;
    self->is_given_up |= task->is_vital && !has_succeeded;
    self->ended++;
}

static void start(struct batch *self, struct task *task, size_t slot) {
    struct runner *runner = self->runner;
    struct placement placement = {.view = task->view};
    for (size_t i = 0; i < task->shared_cores && self->cores.count; i++)
        CPU_SET(self->cores.items[(slot + i) % self->cores.count], &placement.cores);
    VECTOR_FOR_EACH (word, &task->words)
        *word = view_spell(task->view, *word);
    VECTOR_PUSH(&task->words, NULL);
    task->log = runner_path(runner, ".log");
    const char *program =
        task->program ? view_spell(task->view, task->program) : task->words.items[0];
    word_list variables = make_environment(runner, task);
    pid_t pid = spawn_start(&(struct spawn){
        program, task->words.items, variables.items, view_spell(task->view, task->folder),
        task->log, .mask = &self->former_mask, .prepare = place, .context = &placement});
    free(variables.items);
    const char *cause = pid < 0 ? say(&runner->arena, "%s cannot be run in %s: %s\n", program,
                                      task->folder, strerror(-pid))
                                : NULL;
    if (cause)
        finish(self, task, false);
    else
        VECTOR_PUSH(&self->children, (struct child){task, pid, slot});
    if (cause && !files_write(task->log, cause, strlen(cause)))
        runner_fail(runner, cause);
}

static bool is_in_group(const struct batch *self, const struct task *task, size_t group) {
    return task < self->end && group && task->group == group;
}

static void start_follower(struct batch *self, struct child ended) {
    struct task *next = ended.task + 1;
    while (is_in_group(self, next, ended.task->group) && next->view != ended.task->view)
        next++;
    if (ended.task->has_succeeded && is_in_group(self, next, ended.task->group))
        start(self, next, ended.slot);
}

static double cpu_ns_of(const struct rusage *usage) {
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1e9 +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1e3;
}

/* Returns whether any has ended. A compiler that finds the disk full removes what it wrote. */
static bool reap(struct batch *self) {
    int status;
    struct rusage usage;
    pid_t pid = wait4(-1, &status, WNOHANG, &usage);
    if (pid <= 0)
        return false;
    double cpu_ns = cpu_ns_of(&usage);
    self->runner->used_ns += cpu_ns;
    VECTOR_FOR_EACH (child, &self->children) {
        if (child->pid != pid)
            continue;
        finish(self, child->task, status == 0);
        child->task->cpu_ns = cpu_ns;
        AUTO_FREE char *log = status ? files_read(child->task->log, NULL) : NULL;
        if (status && (scratch_is_full(self->runner->scratch) ||
                       (log && (strstr(log, strerror(ENOSPC)) || strstr(log, strerror(EDQUOT))))))
            runner_fail(self->runner, say(&self->runner->arena, FULL_DISK, self->runner->scratch));
        struct child ended = *child;
        *child = self->children.items[--self->children.count];
        start_follower(self, ended);
        break;
    }
    return true;
}

static size_t free_slot(const struct batch *self) {
    for (size_t slot = 0;; slot++) {
        bool is_taken = false;
        VECTOR_FOR_EACH (child, &self->children)
            is_taken |= child->slot == slot;
        if (!is_taken)
            return slot;
    }
}

static void find_cores(struct batch *self) {
    cpu_set_t allowed;
    for (size_t core = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? 0 : CPU_SETSIZE;
         core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, &allowed))
            VECTOR_PUSH(&self->cores, core);
    }
}

/* Returns how many tasks it has seen to. */
static size_t start_next(struct batch *self, struct task *task) {
    size_t slot = free_slot(self);
    if (slot >= self->runner->jobs || (task->shared_cores && slot && slot >= self->cores.count))
        return 0;
    size_t count = 1;
    struct task *firsts[2] = {task, NULL};
    for (; is_in_group(self, task + count, task->group); count++)
        firsts[1] = firsts[1] || task[count].view == task->view ? firsts[1] : task + count;
    /* Neither side is always the first. */
    for (size_t i = 0, turn = self->runner->files / 2; i < 2; i++) {
        if (firsts[(i + turn) % 2])
            start(self, firsts[(i + turn) % 2], slot);
    }
    return count;
}

static void charge_own_time(struct runner *runner) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    runner->used_ns += cpu_ns_of(&usage) - runner->own_ns;
    runner->own_ns = cpu_ns_of(&usage);
}

bool runner_run(struct runner *runner, struct task *tasks, size_t count) {
    struct batch self = {runner, count ? tasks + count : NULL, .ended = 0};
    charge_own_time(runner);
    find_cores(&self);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, &self.former_mask);
    double running_ns = 0;
    for (size_t next = 0, started;
         !runner->stop && !self.is_given_up && (next < count || self.children.count);) {
        if (interruption)
            runner->stop = "it was interrupted";
        else if (reap(&self))
            running_ns = 0;
        else if (runner->used_ns + running_ns >= runner->budget_ns)
            runner->stop = "the budget ran out";
        else if (next < count && (started = start_next(&self, &tasks[next])))
            next += started;
        else if (sigtimedwait(&signals, NULL, &(struct timespec){0, LOOK_INTERVAL_NS}) < 0 &&
                 isfinite(runner->budget_ns))
            running_ns = descendants_cpu_ns();
        if (runner->progress)
            runner->progress(self.ended, count);
    }
    runner->used_ns += self.children.count ? descendants_cpu_ns() : 0;
    descendants_kill();
    sigprocmask(SIG_SETMASK, &self.former_mask, NULL);
    if (runner->progress)
        runner->progress(count, count);
    for (size_t i = 0; i < count; i++) {
        free(tasks[i].words.items);
        tasks[i].words = (word_list){0};
    }
    free(self.children.items);
    free(self.cores.items);
    return !runner->stop;
}

/* The first line with an error; or else the last few, which then say most. */
static const char *first_error(const char *log) {
    size_t count = 0;
    FOR_EACH_LINE (line, log) {
        AUTO_FREE char *text = xstrndup(line, strcspn(line, "\n"));
        if (MATCHES(text, "*error: *", "error[[]*", "*undefined reference*",
                    "*multiple definition*", "*CMake Error*", "*ERROR: *"))
            return line;
        count++;
    }
    for (; count > MOST_ERROR_LINES; count--)
        log = strchr(log, '\n') + 1;
    return log;
}

char *runner_read_log(const char *path) {
    char *log = files_read(path, NULL);
    char *end = log;
    for (const char *at = log; at && *at; at++) {
        size_t size = at[0] == '\033' && at[1] == '[' ? 2 + strspn(at + 2, "0123456789;") : 0;
        if (size && (at[size] == 'm' || at[size] == 'K'))
            at += size;
        else
            *end++ = *at;
    }
    if (log)
        *end = '\0';
    return log;
}

const char *runner_errors(struct runner *runner, const struct task *task) {
    AUTO_FREE char *log = task->log ? runner_read_log(task->log) : NULL;
    const char *start = first_error(log ? log : "");
    const char *end = start;
    for (int line = 0; line < MOST_ERROR_LINES && *end; line++)
        end += strcspn(end, "\n") + (end[strcspn(end, "\n")] != '\0');
    return view_unspell(task->view, arena_text(&runner->arena, start, (size_t)(end - start)));
}

const char *runner_error(struct runner *runner, const struct task *task) {
    const char *line = runner_errors(runner, task);
    const char *error = strstr(line, "error: ");
    line = error && error < strchrnul(line, '\n') ? error + strlen("error: ") : line;
    size_t size = strcspn(line, "\n");
    return arena_text(&runner->arena, line, size < LONGEST_ERROR ? size : LONGEST_ERROR);
}
