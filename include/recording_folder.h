/* A recording holds whole command lines, so it is private to its owner wherever no other user has
 * to write to it. These make only system calls, and may change errno. */
#ifndef CCPROF_RECORDING_FOLDER_H
#define CCPROF_RECORDING_FOLDER_H

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Zeroed if it cannot be had. */
static inline struct stat recording_parent_of(const char *path) {
    const char *slash = strrchr(path, '/');
    size_t size = slash ? (size_t)(slash + 1 - path) : 0;
    char parent[size + sizeof "."];
    memcpy(mempcpy(parent, path, size), ".", sizeof ".");
    struct stat status = {0};
    syscall(SYS_newfstatat, AT_FDCWD, parent, &status, 0);
    return status;
}

/* As mkdir. Root, in a container or under sudo, records for the user whose folder it works in. */
static inline long recording_make_folder(const char *path) {
    uid_t user = syscall(SYS_geteuid) == 0 ? recording_parent_of(path).st_uid : 0;
    long result = syscall(SYS_mkdirat, AT_FDCWD, path, S_IRWXU);
    if (result == 0 && user)
        syscall(SYS_fchownat, AT_FDCWD, path, user, -1, AT_SYMLINK_NOFOLLOW);
    return result;
}

/* For a new file there. The folder's owner must be able to read it, and so must those who share a
 * folder by writing to it. A sticky one, such as /tmp, is not shared in that way. */
static inline mode_t recording_file_mode(const char *path) {
    struct stat folder = recording_parent_of(path);
    mode_t writers = folder.st_mode & S_ISVTX ? 0 : folder.st_mode;
    if ((folder.st_uid && folder.st_uid != syscall(SYS_geteuid)) || writers & S_IWOTH)
        return 0666;
    return writers & S_IWGRP ? 0660 : 0600;
}

#endif
