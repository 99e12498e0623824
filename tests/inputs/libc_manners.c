/* Relies on small things that libc does around starting programs, and prints what it sees. */
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sigjmp_buf interrupted;

static void interrupt(int signal) {
    siglongjmp(interrupted, signal); // NOLINT(bugprone-signal-handler): as programs really do
}

__attribute__((noinline)) static void scribble_on_stack(void) {
    char junk[1 << 16];
    memset(junk, 0x55, sizeof junk);
    __asm__ volatile("" : : "r"(junk) : "memory");
}

int main(int argc, char **argv) {
    (void)argc;
    if (posix_spawnp(NULL, "no-such-program", NULL, NULL, argv, environ))
        perror("spawn");
    signal(SIGUSR1, interrupt);
    if (!sigsetjmp(interrupted, 1))
        return system("kill -USR1 $PPID");
    scribble_on_stack();
    puts(getenv("NO_SUCH_VARIABLE") ? "set" : "unset");
    return 0;
}
