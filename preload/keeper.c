/* All of this runs in a constructor, before the program has threads or handlers. Whatever fails,
 * the job runs: without a limit, if need be. */
#include "preload/keeper.h"

#include "include/resident.h"
#include "include/sample_format.h"
#include "preload/files.h"
#include "preload/held_output.h"
#include "preload/libc.h"
#include "preload/log_file.h"
#include "preload/session.h"
#include "preload/settings.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

/* For a driver to remove its temporary files, before it is killed. */
#define GRACE_MS 1000
/* A signal to the whole group has reached the job too, and a second would cut its cleaning short.
 */
#define SIGNAL_DELAY_MS 100

struct keeper {
    struct job_request request;
    int recorder; /* A socket; negative once the recorder has gone. */
    int signals;
    sigset_t job_mask;
    struct sigaction job_child_action;
    struct held_output output;
    bool holds_output;
    pid_t child;
    int unsent_signal;
    uint64_t send_at_ns;
    bool was_signalled;
};

static int above_streams(int fd) {
    int moved = fd < 0 || fd > STDERR_FILENO ? fd : fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved != fd)
        file_close(fd);
    return moved;
}

static int connect_to_recorder(void) {
    struct sockaddr_un address = job_address(session_id());
    int fd = above_streams(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    file_close(fd);
    return -1;
}

/* 0 if the recorder has gone. */
static char take_order(struct keeper *self) {
    char order = 0;
    if (self->recorder >= 0 && TEMP_FAILURE_RETRY(recv(self->recorder, &order, 1, 0)) <= 0) {
        file_close(self->recorder);
        self->recorder = -1;
    }
    return order;
}

/* Signals act on it here as they would on the program. */
static void wait_for_turn(struct keeper *self, uint64_t lost_cpu_ns) {
    session_log_hold(0, lost_cpu_ns);
    send(self->recorder, &self->request, sizeof self->request, MSG_NOSIGNAL);
    while (take_order(self) == JOB_STOP)
        continue;
}

static void catch_signals(struct keeper *self) {
    static const int caught[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                 SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        struct sigaction action;
        LIBC(sigaction)(caught[i], NULL, &action);
        if (caught[i] == SIGCHLD || action.sa_handler != SIG_IGN)
            sigaddset(&set, caught[i]);
    }
    LIBC(sigprocmask)(SIG_BLOCK, &set, &self->job_mask);
    /* Were it ignored, the child's status would be thrown away. */
    LIBC(sigaction)(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &self->job_child_action);
    self->signals = above_streams(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
}

static void release_signals(struct keeper *self) {
    if (self->signals >= 0)
        file_close(self->signals);
    LIBC(sigaction)(SIGCHLD, &self->job_child_action, NULL);
    LIBC(sigprocmask)(SIG_SETMASK, &self->job_mask, NULL);
}

static void become_job(struct keeper *self, pid_t keeper) {
    if (self->child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != keeper)
            kill(getpid(), SIGKILL);
        if (self->holds_output)
            held_output_enter(&self->output);
    } else if (self->holds_output) {
        held_output_discard(&self->output);
    }
    if (self->recorder >= 0)
        file_close(self->recorder);
    release_signals(self);
    settings_enter_job();
    session_continue_in_child();
}

static void take_signals(struct keeper *self) {
    struct signalfd_siginfo received;
    while (read(self->signals, &received, sizeof received) == sizeof received) {
        if (received.ssi_signo == SIGCHLD || received.ssi_signo == SIGPIPE)
            continue;
        if (self->unsent_signal)
            kill(self->child, self->unsent_signal);
        self->unsent_signal = (int)received.ssi_signo;
        self->send_at_ns = clock_ns(CLOCK_MONOTONIC) + SIGNAL_DELAY_MS * 1000000ULL;
        self->was_signalled = true;
    }
    if (self->unsent_signal && clock_ns(CLOCK_MONOTONIC) >= self->send_at_ns) {
        kill(self->child, self->unsent_signal);
        self->unsent_signal = 0;
    }
}

/* Returns false if the job is to be stopped. */
static bool watch(struct keeper *self, int *status) {
    bool is_to_stop = false;
    while (LIBC(wait4)(self->child, status, WNOHANG, NULL) != self->child) {
        if (is_to_stop)
            return false;
        struct pollfd watched[2 + HELD_STREAMS] = {{self->recorder, POLLIN, 0},
                                                   {self->signals, POLLIN, 0}};
        for (int i = 0; i < HELD_STREAMS; i++)
            watched[2 + i] = (struct pollfd){self->output.streams[i].reading, POLLIN, 0};
        poll(watched, self->holds_output ? COUNT_OF(watched) : 2,
             self->unsent_signal ? SIGNAL_DELAY_MS : -1);
        take_signals(self);
        if (self->holds_output)
            held_output_read(&self->output);
        if (!watched[0].revents || take_order(self) != JOB_STOP)
            continue;
        is_to_stop = self->holds_output && !self->was_signalled;
        self->request.is_repeatable = is_to_stop;
        if (!is_to_stop)
            send(self->recorder, &self->request, sizeof self->request, MSG_NOSIGNAL);
    }
    return true;
}

/* A parent is stopped meanwhile, so that it starts no more, and does not see its children die. */
// NOLINTNEXTLINE(misc-no-recursion): a job is a few processes deep
static void signal_tree(void *number, pid_t pid) {
    kill(pid, SIGSTOP);
    resident_visit_children(pid, signal_tree, number);
    kill(pid, *(int *)number);
    kill(pid, SIGCONT);
}

/* Returns the CPU time that the run had taken. */
static uint64_t stop(struct keeper *self) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal_tree(&(int){SIGTERM}, self->child);
    held_output_discard(&self->output);
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + GRACE_MS * 1000000ULL;
    uint64_t cpu_ns = 0;
    struct rusage usage;
    for (pid_t pid; (pid = LIBC(wait4)(-1, NULL, WNOHANG, &usage)) >= 0;) {
        cpu_ns += pid ? session_cpu_ns(&usage) : 0;
        if (!pid && clock_ns(CLOCK_MONOTONIC) > deadline_ns)
            resident_visit_children(getpid(), signal_tree, &(int){SIGKILL});
        if (!pid)
            poll(NULL, 0, 1);
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    char samples[strlen(settings()->directory) + sizeof "/" SAMPLES_SUFFIX + ID_DIGITS];
    stpcpy(log_file_put_id(stpcpy(stpcpy(samples, settings()->directory), "/"), session_image()),
           SAMPLES_SUFFIX);
    unlink(samples);
    return cpu_ns;
}

_Noreturn static void end_like(int status) {
    if (WIFSIGNALED(status)) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, WTERMSIG(status));
        /* The job has left its core, and the keeper's must not replace it. */
        prctl(PR_SET_DUMPABLE, 0);
        LIBC(sigaction)(WTERMSIG(status), &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        LIBC(sigprocmask)(SIG_UNBLOCK, &set, NULL);
        kill(getpid(), WTERMSIG(status));
    }
    LIBC(_exit)(WEXITSTATUS(status));
    __builtin_unreachable();
}

/* Returns only in the process that is to do the work. */
static void keep(struct keeper *self) {
    pid_t keeper = getpid();
    for (uint64_t lost_cpu_ns = 0;;) {
        wait_for_turn(self, lost_cpu_ns);
        self->holds_output = self->request.is_repeatable && held_output_open(&self->output);
        catch_signals(self);
        self->child = self->signals < 0 ? -1 : fork();
        if (self->child <= 0) {
            become_job(self, keeper);
            return;
        }
        if (self->holds_output)
            held_output_leave(&self->output);
        int status;
        if (watch(self, &status)) {
            if (self->holds_output)
                held_output_pass_on(&self->output);
            end_like(status);
        }
        lost_cpu_ns = stop(self);
        release_signals(self);
    }
}

/* A shell can leave some to the program that it becomes, and a stop would end those too. */
static bool has_children(void) {
    siginfo_t child;
    return LIBC(waitid)(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void keeper_start(void) {
    struct kept_job job;
    if (settings()->job != JOBS_ARE_KEPT || !settings()->directory || !describe_job ||
        !describe_job(&job) || !libc_is_single_threaded())
        return;
    struct keeper self = {{session_id(), job.identity, job.is_repeatable && !has_children()},
                          connect_to_recorder(),
                          .output.is_prompt = job.is_listened_to};
    if (self.recorder >= 0)
        keep(&self);
}
