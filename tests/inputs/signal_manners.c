/* Prints what a sampler could disturb. Its argument chooses what it does before its second burn. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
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
    burn(NULL);
    if (strcmp(deed, "exec") == 0)
        execl("/bin/echo", "echo", "replaced", NULL);
    int signals = 0;
    for (int signal = 1; signal < NSIG; signal++)
        signals += received[signal];
    printf("%d interruptions, %d signals\n", interruptions, signals);
    return 0;
}
