// Forks while other threads record scopes and hold the loader's lock. Prints how many children
// hung.
#include <ccprof.h>
#include <cstdio>
#include <link.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static void stay_busy() {
    for (;;) {
        ccprof_begin("busy", nullptr);
        dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
        ccprof_end("busy", nullptr);
    }
}

static void be_child(int number) {
    alarm(20);
    static std::string registers_a_destructor(40, 'x');
    ccprof_begin("child", nullptr);
    if (number % 2)
        execl("/bin/true", "true", nullptr);
    _exit(0);
}

int main() {
    ccprof_begin("parent", nullptr);
    std::thread(stay_busy).detach();
    std::thread(stay_busy).detach();
    int failures = 0;
    for (int number = 0; number < 40 && !failures; number++) {
        if (fork() == 0)
            be_child(number);
        int status;
        wait(&status);
        failures += status != 0;
    }
    ccprof_end("parent", nullptr);
    printf("%d failures\n", failures);
}
