/* A preload with scripted clocks, which logs each use of the thread's CPU clock. That takes as long
 * as it does under ptrace. All else takes a microsecond, but for a rare gap. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SLOW_NS 600000
#define READS_BETWEEN_GAPS 1000

static uint64_t now_ns = 1000000000, reads;

int clock_gettime(clockid_t clock, struct timespec *time) {
    if (clock == CLOCK_MONOTONIC) {
        now_ns += ++reads % READS_BETWEEN_GAPS ? 1000 : SLOW_NS;
        *time = (struct timespec){(time_t)(now_ns / 1000000000), (long)(now_ns % 1000000000)};
        return 0;
    }
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_THREAD_CPUTIME_ID) {
        int log = open("uses", O_WRONLY | O_CREAT | O_APPEND, 0666);
        result |= write(log, ".", 1) != 1;
        close(log);
        now_ns += SLOW_NS;
    }
    return result;
}
