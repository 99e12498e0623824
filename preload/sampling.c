/* Samples each thread's native stack, on a timer of the thread's own CPU time, so that no thread is
 * ever woken from a wait. The signal is SIGURG: it is ignored by default, so one that is still
 * pending after an exec harms nothing. Sampling stops for good if the host wants that signal. */
#include "preload/companion.h"
#include "preload/libc.h"
#include "preload/new_threads.h"
#include "preload/sample_file.h"
#include "preload/scope.h"
#include "preload/settings.h"
#include "preload/symbols.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_THREADS 1024

/* By the unwinder, beyond the signal's frame. */
#define STACK_NEEDED (32 << 10)

static const struct unwinder *unwinder;
static bool is_on;
static pid_t sampled_pid;
static uint64_t period_ns;
static pthread_key_t exit_key;
/* The kernel's ids, plus 1. 0 is a free place. */
LARGE static int timers[MOST_THREADS];

static __thread struct {
    int *timer;
    struct stack_bounds stack;
    struct timespec time_left; /* Set while its timer is paused. */
} self __attribute__((tls_model("initial-exec")));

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

NOINLINE static void record_stack(const siginfo_t *info, const void *context) {
    struct sample sample;
    sample.stack = (struct sample_stack){.cpu_ns = period_ns * (1 + (uint64_t)info->si_overrun)};
    find_scope(&sample.stack);
    size_t count = unwinder->backtrace(sample.frames, MOST_SAMPLE_FRAMES, context, self.stack.end);
    if (count)
        sample_file_write(&sample, count);
}

/* The size of any other stack, such as a coroutine's, is unknown. */
static void take_sample(int signal, siginfo_t *info, void *context) {
    (void)signal;
    KEEP_ERRNO;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (info->si_code == SI_TIMER && is_sampling() && here > self.stack.start + STACK_NEEDED &&
        here < self.stack.end)
        record_stack(info, context);
}

/* libunwind allocates in a thread's first call, which in a handler could deadlock. */
static void warm_up(void) {
    void *frames[4];
    unwinder->backtrace(frames, COUNT_OF(frames), NULL, 0);
}

static struct timespec period(void) {
    return (struct timespec){(time_t)(period_ns / 1000000000U), (long)(period_ns % 1000000000U)};
}

/* While the thread blocks the signal, one would stay pending for sigwait or ppoll to find. */
static void set_paused(bool is_paused) {
    int timer = self.timer ? __atomic_load_n(self.timer, __ATOMIC_RELAXED) : 0;
    if (!timer || is_paused == (self.time_left.tv_sec || self.time_left.tv_nsec))
        return;
    KEEP_ERRNO;
    struct itimerspec old = {0};
    /* The child of a vfork shares our memory, and not our timers. */
    if (syscall(SYS_timer_settime, timer - 1, 0, &(struct itimerspec){period(), self.time_left},
                &old) < 0)
        return;
    self.time_left = is_paused ? old.it_value : (struct timespec){0};
    self.time_left.tv_nsec |= is_paused;
}

static void follow_mask(void) {
    sigset_t mask;
    set_paused(LIBC(sigprocmask)(SIG_BLOCK, NULL, &mask) != 0 || sigismember(&mask, SIGURG));
}

static void start_timer(void) {
    KEEP_ERRNO;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    int timer;
    if (!is_sampling() || syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) < 0)
        return;
    warm_up();
    self.stack = libc_own_stack();
    size_t place = 0;
    while (place < MOST_THREADS &&
           !__atomic_compare_exchange_n(&timers[place], &(int){0}, timer + 1, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        place++;
    if (place == MOST_THREADS) {
        syscall(SYS_timer_delete, timer);
    } else if ((!pthread_key_create || pthread_setspecific(exit_key, &timers[place]) == 0) &&
               is_sampling()) {
        self.timer = &timers[place];
        self.time_left = period();
        follow_mask();
    }
}

static void end_thread(void *place) {
    self.timer = NULL;
    delete_timer(place);
}

/* A child has no timers, and its own may get the same ids. */
static void forget_in_child(void) {
    is_on = false;
    memset(timers, 0, sizeof timers);
}

static const char *find_risk(void) {
    struct sigaction action;
    struct loaded_file loader;
    if (!libc_can_record_units())
        return "the host lacks glibc's libdl";
    if (LIBC(sigaction)(SIGURG, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return "the host has a use for SIGURG";
    if (symbols_library("libunwind.so.8", &loader))
        return "the host uses libunwind itself";
    /* Sanitizers stand in for most of libc, and keep their own books of threads and stacks. */
    return symbols_file_at(symbols_find(RTLD_DEFAULT, "dlopen"), &loader) &&
                   (symbols_is_libc(&loader) ||
                    strncmp(basename(loader.path), "libdl.so", strlen("libdl.so")) == 0)
               ? NULL
               : "the host has a sanitizer";
}

__attribute__((constructor(108))) static void start(void) {
    if (!settings()->sample_hz)
        return;
    KEEP_ERRNO;
    const char *problem = find_risk();
    unwinder = problem ? NULL : companion_load_unwinder(&problem);
    if (!unwinder || !sample_file_prepare() ||
        (pthread_key_create && pthread_key_create(&exit_key, end_thread) != 0)) {
        unit_note("there are no samples: %s", problem ? problem : "they cannot be written");
        return;
    }
    symbols_remember_files();
    *unwinder->find_file = symbols_file_without_lock;
    sampled_pid = getpid();
    period_ns = 1000000000U / settings()->sample_hz;
    libc_call_in_forked_child(forget_in_child);
    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    is_on = LIBC(sigaction)(SIGURG, &action, NULL) == 0;
    /* Without libpthread from the start, a later thread's end could not be seen. */
    if (pthread_key_create)
        new_threads_call(start_timer);
    start_timer();
}

/* The host is to find the signal as it would have been without us. */
static void give_way(int signal) {
    struct sigaction action;
    if (signal != SIGURG || !unwinder)
        return;
    KEEP_ERRNO;
    if (getpid() == sampled_pid)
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

/* What `signal` is called in a program that was compiled as strict ISO C. */
EXPORT __sighandler_t __sysv_signal(int sig, __sighandler_t handler) {
    give_way(sig);
    return LIBC(__sysv_signal)(sig, handler);
}

static int change_mask(__typeof__(sigprocmask) *change, int how, const sigset_t *mask,
                       sigset_t *old) {
    if (!mask || !is_sampling())
        return change(how, mask, old);
    if (how != SIG_UNBLOCK && sigismember(mask, SIGURG))
        set_paused(true);
    int result = change(how, mask, old);
    follow_mask();
    return result;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *oset) {
    return change_mask(LIBC(sigprocmask), how, set, oset);
}

EXPORT int pthread_sigmask(int how, const sigset_t *newmask, sigset_t *oldmask) {
    if (LIBC(pthread_sigmask))
        return change_mask(LIBC(pthread_sigmask), how, newmask, oldmask);
    KEEP_ERRNO;
    return sigprocmask(how, newmask, oldmask) < 0 ? errno : 0;
}
