/* Prints what a sampler could disturb. Its argument chooses what it does before its second burn. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static volatile sig_atomic_t received[NSIG];
static int interruptions;

static void count(int signal) {
    received[signal]++;
}

__attribute__((noinline)) static void *burn(void *unused) {
    for (int round = 0; round < 60; round++) {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
        interruptions += poll(NULL, 0, 1) < 0;
    }
    return unused;
}

static void burn_with_signals_blocked(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    burn(NULL);
    interruptions += sigtimedwait(&all, NULL, &(struct timespec){0}) > 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void spin(void) {
    for (volatile int i = 0; i < 50000000; i++)
        continue;
}

/* It has room for the kernel's frame of a signal, and little else. */
static void spin_on_small_stack(void) {
    size_t guard = 1 << 20;
    size_t size = (size_t)sysconf(_SC_MINSIGSTKSZ) + 4096;
    char *stack = mmap(NULL, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack + guard, size, PROT_READ | PROT_WRITE);
    static ucontext_t outer;
    static ucontext_t inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack + guard, .ss_size = size};
    inner.uc_link = &outer;
    makecontext(&inner, spin, 0);
    swapcontext(&outer, &inner);
}

static int stop_at_first(struct dl_phdr_info *file, size_t size, void *unused) {
    return file && size && !unused;
}

static void *spin_though_cancelled(void *unused) {
    pthread_cancel(pthread_self());
    interruptions++;
    spin();
    interruptions--;
    return unused;
}

/* The loader catches up with each library's thread-local storage when some code next asks for its
 * own, and then it allocates. */
static void allocate_after_opening(char **libraries) {
    for (; *libraries; libraries++)
        interruptions += !dlopen(*libraries, RTLD_NOW);
    for (int i = 0; i < 3000000; i++) {
        void *volatile block = malloc(5000);
        free(block);
    }
}

static void unblock_in_child_of_vfork(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    // NOLINTBEGIN(clang-analyzer-*fork): as Python does
    if (vfork() == 0)
        _exit(sigprocmask(SIG_SETMASK, &before, NULL));
    // NOLINTEND(clang-analyzer-*fork)
    sigprocmask(SIG_SETMASK, &before, NULL);
}

int main(int argument_count, char **arguments) {
    struct sigaction before;
    sigaction(SIGURG, NULL, &before);
    printf("default %d, first descriptor %d\n", before.sa_handler == SIG_DFL, open("/", O_RDONLY));
    pthread_t thread;
    pthread_create(&thread, NULL, burn, NULL);
    pthread_join(thread, NULL);

    const char *deed = argument_count > 1 ? arguments[1] : "";
    for (int signal = 1; strcmp(deed, "handle") == 0 && signal < SIGRTMIN; signal++)
        sigaction(signal, &(struct sigaction){.sa_handler = count}, NULL);
    if (strcmp(deed, "reuse") == 0) {
        int file = open("untouched", O_RDWR | O_CREAT, 0666);
        for (int fd = file + 1; fd < 100; fd++)
            dup2(file, fd);
    }
    if (strcmp(deed, "handle-in-iso-c") == 0)
        __sysv_signal(SIGURG, count);
    if (strcmp(deed, "cancel") == 0 &&
        pthread_create(&thread, NULL, spin_though_cancelled, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(deed, "open") == 0)
        allocate_after_opening(arguments + 2);
    if (strcmp(deed, "vfork") == 0)
        unblock_in_child_of_vfork();
    if (strcmp(deed, "block") == 0)
        burn_with_signals_blocked();
    if (strcmp(deed, "coroutine") == 0)
        spin_on_small_stack();
    for (int i = strcmp(deed, "lock") == 0 ? 20000000 : 0; i > 0; i--)
        dl_iterate_phdr(stop_at_first, NULL);
    burn(NULL);
    if (strcmp(deed, "exec") == 0)
        execl("/bin/echo", "echo", "replaced", NULL);
    int signals = 0;
    for (int signal = 1; signal < NSIG; signal++)
        signals += received[signal];
    printf("%d interruptions, %d signals\n", interruptions, signals);
    return 0;
}
