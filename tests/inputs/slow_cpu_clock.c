/* A preload that makes the thread's CPU clock as slow as it is under ptrace, and logs each use. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_THREAD_CPUTIME_ID) {
        int log = open("uses", O_WRONLY | O_CREAT | O_APPEND, 0666);
        result |= write(log, ".", 1) != 1;
        close(log);
        usleep(600);
    }
    return result;
}
