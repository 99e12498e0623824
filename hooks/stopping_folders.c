/* rustc makes temporary folders beside its outputs. */
#include "hooks/stopping.h"
#include "preload/files.h"

#include <dirent.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_FOLDERS 8
#define RANDOM_LETTERS 6
#define DEEPEST_FOLDER 3

LARGE static char folders[MOST_FOLDERS][PATH_MAX];
static unsigned folder_count;
static __typeof__(mkdir) *real_mkdir;

static bool is_temporary(const char *name) {
    static const char *const ends[][2] = {{"rmeta", ""}, {"rustc", ""}, {".tmp", ".temp-archive"}};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        size_t size = strlen(ends[i][0]);
        if (strlen(name) >= size + RANDOM_LETTERS && strncmp(name, ends[i][0], size) == 0 &&
            strcmp(name + size + RANDOM_LETTERS, ends[i][1]) == 0)
            return true;
    }
    return false;
}

/* Only a folder that this very call made is ever removed. */
static int note_mkdir(const char *path, mode_t mode) {
    int result = real_mkdir(path, mode);
    if (result == 0 && path[0] == '/' && strlen(path) < PATH_MAX && is_temporary(basename(path))) {
        unsigned index = __atomic_fetch_add(&folder_count, 1, __ATOMIC_RELAXED);
        if (index < MOST_FOLDERS) {
            memcpy(folders[index] + 1, path + 1, strlen(path));
            __atomic_store_n(folders[index], '/', __ATOMIC_RELEASE);
        }
    }
    return result;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void remove_tree(int parent, const char *name, int depth) {
    int folder = depth < DEEPEST_FOLDER
                     ? file_open_at(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW)
                     : -1;
    if (folder < 0)
        return;
    _Alignas(struct dirent64) char entries[1024];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        const struct dirent64 *entry;
        for (long at = 0; at < size; at += entry->d_reclen) {
            entry = (const struct dirent64 *)(const void *)(entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
                unlinkat(folder, entry->d_name, 0) < 0)
                remove_tree(folder, entry->d_name, depth + 1);
        }
    }
    file_close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void stopping_remove_folders(void) {
    for (size_t i = 0; i < MOST_FOLDERS; i++) {
        if (folders[i][0])
            remove_tree(AT_FDCWD, folders[i], 0);
    }
}

const struct entry_hook *stopping_folder_hooks(void) {
    static const struct entry_hook hooks[] = {
        {{"mkdir"}, note_mkdir, (void **)&real_mkdir, NULL, false},
        {{NULL}, NULL, NULL, NULL, false}};
    return hooks;
}
