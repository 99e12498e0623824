/* Stands where a compiler would, and does what its arguments of the form STEP=VALUE say, in order.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void take(long megabytes) {
    if (mmap(NULL, (size_t)megabytes << 20, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
        abort();
}

/* Once another job reads the FIFO, grows until that job is gone. Its next run finds a plain file.
 */
static void crowd(const char *fifo) {
    char plain[256];
    snprintf(plain, sizeof plain, "%s.plain", fifo);
    struct pollfd reader = {open(fifo, O_WRONLY), 0, 0};
    rename(plain, fifo);
    for (int taken = 0; taken < 400 && poll(&reader, 1, 2) == 0; taken += 8)
        take(8);
    poll(&reader, 1, -1);
}

static void act(const char *step, const char *value) {
    char byte;
    if (strcmp(step, "take") == 0) {
        take(atol(value));
    } else if (strcmp(step, "say") == 0) {
        fprintf(stderr, "%s\n", value);
    } else if (strcmp(step, "print") == 0) {
        dprintf(STDOUT_FILENO, "%s\n", value);
    } else if (strcmp(step, "note") == 0) {
        dprintf(open("notes", O_WRONLY | O_APPEND | O_CREAT, 0666), "%s\n", value);
    } else if (strcmp(step, "touch") == 0) {
        dprintf(open(value, O_WRONLY | O_CREAT, 0666), "%d %d\n", getpid(), getppid());
    } else if (strcmp(step, "await") == 0) {
        while (access(value, F_OK) != 0)
            usleep(2000);
    } else if (strcmp(step, "read") == 0) {
        for (int fd = open(value, O_RDONLY); read(fd, &byte, 1) == 1;)
            continue;
    } else if (strcmp(step, "crowd") == 0) {
        crowd(value);
    } else if (strcmp(step, "token") == 0) {
        if (read(atoi(value), &byte, 1) != 1)
            abort();
    } else if (strcmp(step, "raise") == 0) {
        raise(atoi(value));
    } else if (strcmp(step, "exit") == 0) {
        exit(atoi(value));
    }
}

int main(int count, char **words) {
    for (int i = 1; i < count; i++) {
        char *value = strchr(words[i], '=');
        if (value) {
            *value = '\0';
            act(words[i], value + 1);
        }
    }
    return 0;
}
