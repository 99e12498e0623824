#include "profile/replay/descendants.h"

#include "profile/util/map.h"
#include <ctype.h>
#include <dirent.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEEPEST 1024

struct relative {
    pid_t pid;
    pid_t parent;
    double cpu_ns;
};

void descendants_adopt(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* As in proc(5): the parent is the fourth field, and the four times start at the fourteenth. */
static void read_process(struct map *all, const char *name) {
    AUTO_FREE char *path = concat("/proc/", name, "/stat", NULL);
    char line[1024] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    struct relative process = {.pid = (pid_t)strtol(name, NULL, 10)};
    const char *at = strrchr(line, ')');
    for (int field = 3; at && (at = strchr(at + 1, ' ')) && field <= 17; field++) {
        process.parent = field == 4 ? (pid_t)strtol(at, NULL, 10) : process.parent;
        process.cpu_ns += field >= 14 ? strtod(at, NULL) * 1e9 / (double)sysconf(_SC_CLK_TCK) : 0;
    }
    *(struct relative *)map_get_bytes(all, &process.pid, sizeof process.pid) = process;
}

/* Sends each the signal, and returns their CPU time. */
static double visit(int signal) {
    struct map all = MAP_OF(struct relative);
    DIR *listing = opendir("/proc");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (isdigit((unsigned char)entry->d_name[0]))
            read_process(&all, entry->d_name);
    }
    if (listing)
        closedir(listing);
    double cpu_ns = 0;
    pid_t own = getpid();
    VECTOR_FOR_EACH (item, &all.values) {
        const struct relative *process = *item;
        const struct relative *at = process;
        for (int level = 0; at && at->parent != own && level < DEEPEST; level++)
            at = map_find_bytes(&all, &at->parent, sizeof at->parent);
        if (at && at->parent == own && kill(process->pid, signal) == 0)
            cpu_ns += process->cpu_ns;
    }
    map_free(&all);
    return cpu_ns;
}

double descendants_cpu_ns(void) {
    return visit(0);
}

void descendants_kill(void) {
    for (pid_t pid = 0; pid >= 0;) {
        while ((pid = waitpid(-1, NULL, WNOHANG)) > 0)
            continue;
        if (pid == 0) {
            visit(SIGKILL);
            usleep(1000);
        }
    }
}
