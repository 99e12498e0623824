/* Samples each thread's native stack, on a timer of the thread's own CPU time, so that no thread is
 * ever woken from a wait. The signal is SIGURG: it is ignored by default, so one that is still
 * pending after an exec harms nothing. Sampling stops for good if the host wants that signal. */
#include "preload/companion.h"
#include "preload/libc.h"
#include "preload/new_threads.h"
#include "preload/sample_file.h"
#include "preload/scope.h"
#include "preload/settings.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_THREADS 1024
/* The handler's own frame, and the kernel's return from it. */
#define OWN_FRAMES 2

#define LOWEST_PIPE 64

static const struct unwinder *unwinder;
static bool is_on;
static uint64_t period_ns;
static pthread_key_t exit_key;
/* The kernel's ids, plus 1. 0 is a free place. */
static int timers[MOST_THREADS];

/* libunwind tests an address by writing it to a pipe. If the host closed that, and got the number
 * for a file of its own, the byte would go there. */
static struct {
    int fd;
    ino_t inode;
} pipe_ends[2];

static bool is_sampling(void) {
    return __atomic_load_n(&is_on, __ATOMIC_RELAXED);
}

static void delete_timer(void *place) {
    int timer = __atomic_exchange_n((int *)place, 0, __ATOMIC_RELAXED);
    if (timer)
        syscall(SYS_timer_delete, timer - 1);
}

static void stop(void) {
    __atomic_store_n(&is_on, false, __ATOMIC_RELAXED);
    for (size_t i = 0; i < MOST_THREADS; i++)
        delete_timer(&timers[i]);
}

static ino_t pipe_at(int fd) {
    struct stat status;
    return syscall(SYS_fstat, fd, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

static bool has_its_pipe(void) {
    return !pipe_ends[0].inode || (pipe_at(pipe_ends[0].fd) == pipe_ends[0].inode &&
                                   pipe_at(pipe_ends[1].fd) == pipe_ends[1].inode);
}

/* The frames are in the unit's file, which stays mapped while the thread is part of the unit. */
static void find_scope(struct sample_stack *stack) {
    const struct thread *thread = thread_self;
    uint32_t depth = thread ? thread->depth : 0;
    if (depth == 0 || thread->unit != __atomic_load_n(&unit_recording, __ATOMIC_RELAXED))
        return;
    stack->unit_start_epoch_ns = thread->unit->journal.header->start_epoch_ns;
    stack->node = thread->frames[depth - 1].node;
    while (depth > 0 && !stack->detail)
        stack->detail = thread->frames[--depth].detail;
}

static void take_sample(int signal, siginfo_t *info, void *context) {
    (void)signal;
    (void)context;
    KEEP_ERRNO;
    if (info->si_code != SI_TIMER || !is_sampling())
        return;
    if (!has_its_pipe()) {
        stop();
        return;
    }
    struct sample sample;
    sample.stack = (struct sample_stack){.cpu_ns = period_ns * (1 + (uint64_t)info->si_overrun)};
    find_scope(&sample.stack);
    int count = unwinder->backtrace(sample.frames, MOST_SAMPLE_FRAMES) - OWN_FRAMES;
    if (count <= 0)
        return;
    memmove(sample.frames, sample.frames + OWN_FRAMES, (size_t)count * sizeof(void *));
    sample_file_write(&sample, (size_t)count);
}

/* libunwind allocates in a thread's first call, which in a handler could deadlock. */
static void warm_up(void) {
    void *frames[4];
    unwinder->backtrace(frames, COUNT_OF(frames));
}

static void start_timer(void) {
    KEEP_ERRNO;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
    event._sigev_un._tid = gettid();
    int timer;
    if (!is_sampling() || !has_its_pipe() ||
        syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) < 0)
        return;
    warm_up();
    size_t place = 0;
    while (place < MOST_THREADS &&
           !__atomic_compare_exchange_n(&timers[place], &(int){0}, timer + 1, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        place++;
    struct timespec period = {(time_t)(period_ns / 1000000000U), (long)(period_ns % 1000000000U)};
    if (place == MOST_THREADS)
        syscall(SYS_timer_delete, timer);
    else if (pthread_setspecific(exit_key, &timers[place]) == 0 && is_sampling())
        syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){period, period}, NULL);
}

/* A child has no timers, and its own may get the same ids. */
static void forget_in_child(void) {
    is_on = false;
    memset(timers, 0, sizeof timers);
}

/* Keeps libunwind's pipe out of the low numbers, which the host may expect to get. */
static void open_pipe_high(void) {
    int fillers[LOWEST_PIPE];
    size_t count = 0;
    int fd = open("/", O_PATH | O_CLOEXEC);
    for (; fd >= 0 && fd < LOWEST_PIPE; fd = fcntl(fd, F_DUPFD_CLOEXEC, 0))
        fillers[count++] = fd;
    int next = fd < 0 ? fd : fcntl(fd, F_DUPFD_CLOEXEC, 0);
    close(fd);
    close(next);
    warm_up();
    pipe_ends[0].inode = pipe_at(pipe_ends[0].fd = fd);
    pipe_ends[1].inode = pipe_at(pipe_ends[1].fd = next);
    while (count > 0)
        close(fillers[--count]);
}

__attribute__((constructor(108))) static void start(void) {
    if (!settings()->sample_hz)
        return;
    KEEP_ERRNO;
    struct sigaction action;
    const char *problem = "the host has a use for SIGURG";
    if (LIBC(sigaction)(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        unwinder = companion_load_unwinder(&problem);
    if (!unwinder || !sample_file_prepare() || pthread_key_create(&exit_key, delete_timer) != 0) {
        unit_note("there are no samples: %s", problem ? problem : "they cannot be written");
        return;
    }
    period_ns = 1000000000U / settings()->sample_hz;
    open_pipe_high();
    pthread_atfork(NULL, NULL, forget_in_child);
    action = (struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    is_on = LIBC(sigaction)(SIGURG, &action, NULL) == 0;
    new_threads_call(start_timer);
    start_timer();
}

/* The host is to find the signal as it would have been without us. */
static void give_way(int signal) {
    struct sigaction action;
    if (signal != SIGURG || !unwinder)
        return;
    KEEP_ERRNO;
    stop();
    if (LIBC(sigaction)(SIGURG, NULL, &action) == 0 && action.sa_sigaction == take_sample)
        LIBC(sigaction)(SIGURG, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

/* Shells and runtimes ask about every signal, or reset them all, and have no use for this one. */
EXPORT int sigaction(int sig, const struct sigaction *act, struct sigaction *oact) {
    if (sig == SIGURG && is_sampling() && (!act || act->sa_handler == SIG_DFL)) {
        if (oact)
            *oact = (struct sigaction){.sa_handler = SIG_DFL};
        return 0;
    }
    give_way(sig);
    return LIBC(sigaction)(sig, act, oact);
}

EXPORT __sighandler_t signal(int sig, __sighandler_t handler) {
    give_way(sig);
    return LIBC(signal)(sig, handler);
}
