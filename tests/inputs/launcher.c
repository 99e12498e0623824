/* launcher WAY PROGRAM ARGUMENT: runs the program in that way with an empty environment, waits for
 * it in one of the ways there are, and exits with its status. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef OLD_SPAWN
__asm__(".symver posix_spawn, posix_spawn@GLIBC_2.2.5");
__asm__(".symver posix_spawnp, posix_spawnp@GLIBC_2.2.5");
#endif

static const char *way;

static int is(const char *name) {
    return strcmp(way, name) == 0;
}

static void exec(char **argv, char **empty) {
    const char *path = argv[0];
    const char *name = basename(path);
    if (is("execl"))
        execl(path, path, argv[1], (char *)NULL);
    else if (is("execle"))
        execle(path, path, argv[1], (char *)NULL, empty);
    else if (is("execlp"))
        execlp(name, path, argv[1], (char *)NULL);
    else if (is("execv"))
        execv(path, argv);
    else if (is("execvp"))
        execvp(name, argv);
    else if (is("execvpe"))
        execvpe(name, argv, empty);
    else if (is("execveat"))
        execveat(open("/", O_PATH), path + 1, argv, empty, 0);
    else if (is("fexecve"))
        fexecve(open(path, O_RDONLY), argv, empty);
    else
        execve(path, argv, is("null-environment") ? NULL : empty);
    _exit(99);
}

static int reap(pid_t child) {
    int status = 0;
    siginfo_t info;
    if (is("execl"))
        wait(&status);
    else if (is("execle"))
        wait3(&status, 0, NULL);
    else if (is("execlp"))
        wait4(child, &status, 0, NULL);
    else if (is("execv") && waitid(P_PID, (id_t)child, &info, WEXITED) == 0)
        return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
    else
        waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv) {
    char *empty[] = {NULL};
    char command[4096];
    if (argc != 4)
        return 98;
    way = argv[1];
    argv += 2;
    snprintf(command, sizeof command, "exec %s %s", argv[0], argv[1]);
    clearenv();
    if (is("system") || is("popen")) {
        int status = is("system") ? system(command) : pclose(popen(command, "w"));
        return environ ? 97 : WEXITSTATUS(status);
    }
    pid_t child = 0;
    int error = 0;
    if (is("posix_spawn"))
        error = posix_spawn(&child, argv[0], NULL, NULL, argv, empty);
    else if (is("posix_spawnp"))
        error = posix_spawnp(&child, basename(argv[0]), NULL, NULL, argv, empty);
    else if ((child = is("vfork") ? vfork() : fork()) == 0) // NOLINT: vfork is under test
        exec(argv, empty);                                  // NOLINT
    return error ? error : reap(child);
}
