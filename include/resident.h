/* What /proc says of a process's memory and its children, for the host and for `ccprof record`.
 * These make only system calls, and may change errno. */
#ifndef CCPROF_RESIDENT_H
#define CCPROF_RESIDENT_H

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

struct resident {
    uint64_t own_bytes;
    uint64_t mapped_bytes; /* Files, which other processes may share, and the kernel can drop. */
};

static inline int resident_open(int folder, const char *path) {
    return (int)syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC);
}

/* `path` is that of a `statm`. Both sizes are 0 if it cannot be read. */
static inline struct resident resident_read(const char *path) {
    char text[128];
    int fd = resident_open(AT_FDCWD, path);
    long size = fd < 0 ? 0 : syscall(SYS_read, fd, text, sizeof text);
    if (fd >= 0)
        syscall(SYS_close, fd);
    uint64_t pages[3] = {0}; /* All, those that are resident, and those of them that are files. */
    for (long i = 0, field = 0; i < size && field < 3; i++) {
        if (text[i] == ' ')
            field++;
        else
            pages[field] = pages[field] * 10 + (uint64_t)(text[i] - '0');
    }
    uint64_t page = (uint64_t)getpagesize();
    return (struct resident){pages[1] > pages[2] ? (pages[1] - pages[2]) * page : 0,
                             pages[2] * page};
}

typedef void child_visitor(void *context, pid_t child);

static inline void resident_visit_list(int fd, child_visitor *visit, void *context) {
    char text[512];
    pid_t pid = 0;
    for (long size; (size = syscall(SYS_read, fd, text, sizeof text)) > 0;) {
        for (long i = 0; i < size; i++) {
            if (text[i] == ' ')
                visit(context, pid);
            pid = text[i] == ' ' ? 0 : pid * 10 + (text[i] - '0');
        }
    }
}

/* Each thread has children of its own. */
static inline void resident_visit_children(pid_t pid, child_visitor *visit, void *context) {
    char path[sizeof((struct dirent64 *)0)->d_name + sizeof "/children"];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    int tasks = resident_open(AT_FDCWD, path);
    if (tasks < 0)
        return;
    _Alignas(struct dirent64) char entries[1024];
    for (long size; (size = syscall(SYS_getdents64, tasks, entries, sizeof entries)) > 0;) {
        const struct dirent64 *entry;
        for (long at = 0; at < size; at += entry->d_reclen) {
            entry = (const struct dirent64 *)(const void *)(entries + at);
            snprintf(path, sizeof path, "%s/children", entry->d_name);
            int fd = entry->d_name[0] == '.' ? -1 : resident_open(tasks, path);
            if (fd >= 0) {
                resident_visit_list(fd, visit, context);
                syscall(SYS_close, fd);
            }
        }
    }
    syscall(SYS_close, tasks);
}

#endif
