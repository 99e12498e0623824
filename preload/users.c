/* A process that becomes another user could no longer write in the recording. So while it still
 * may, it lets that one user in, by an access control list. These can run after vfork. */
#include "include/process_format.h"
#include "preload/libc.h"
#include "preload/log_file.h"
#include "preload/session.h"
#include "preload/settings.h"

#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"
#define MOST_ENTRIES 32
#define UNCHANGED ((uid_t)-1)

/* The owner's entry is the first, and the mask and the others' are the last. */
struct acl {
    struct posix_acl_xattr_header header;
    struct posix_acl_xattr_entry entries[MOST_ENTRIES];
};

/* Returns the number of entries. */
static size_t read_acl(int fd, mode_t mode, struct acl *acl) {
    long size = syscall(SYS_fgetxattr, fd, ACL_ATTRIBUTE, acl, sizeof *acl - sizeof *acl->entries);
    if (size > 0 || errno != ENODATA)
        return size > 0 ? ((size_t)size - sizeof acl->header) / sizeof *acl->entries : 0;
    *acl = (struct acl){{POSIX_ACL_XATTR_VERSION},
                        {{ACL_USER_OBJ, mode >> 6 & 7, UNCHANGED},
                         {ACL_GROUP_OBJ, mode >> 3 & 7, UNCHANGED},
                         {ACL_MASK, mode >> 3 & 7, UNCHANGED},
                         {ACL_OTHER, mode & 7, UNCHANGED}}};
    return 4;
}

static void allow(int fd, uid_t user, uint16_t permissions) {
    struct stat status;
    struct acl acl;
    size_t count = file_status(fd, "", &status) == 0 && status.st_uid != user
                       ? read_acl(fd, status.st_mode, &acl)
                       : 0;
    if (count < 4)
        return;
    for (size_t i = 0; i < count; i++) {
        if (acl.entries[i].e_tag == ACL_USER && acl.entries[i].e_id == user)
            return;
    }
    /* That user is not to remove or replace the others' files. */
    if (S_ISDIR(status.st_mode))
        syscall(SYS_fchmod, fd, (status.st_mode & ALLPERMS) | S_ISVTX);
    acl.entries[count - 2].e_perm |= permissions;
    memmove(&acl.entries[2], &acl.entries[1], (count++ - 1) * sizeof *acl.entries);
    acl.entries[1] = (struct posix_acl_xattr_entry){ACL_USER, permissions, user};
    syscall(SYS_fsetxattr, fd, ACL_ATTRIBUTE, &acl, sizeof acl.header + count * sizeof *acl.entries,
            0);
}

/* Returns the log, for finish_change, or a negative number. */
static int prepare_change(uid_t user) {
    KEEP_ERRNO;
    if (user == UNCHANGED || user == syscall(SYS_getuid) || session_join() < 0)
        return -1;
    int log = log_file_open();
    int folder = file_open(settings()->directory, O_RDONLY | O_DIRECTORY);
    if (folder < 0)
        return log;
    if (log >= 0 && file_is_own_folder(folder)) {
        allow(folder, user, ACL_READ | ACL_WRITE | ACL_EXECUTE);
        allow(log, user, ACL_WRITE);
    }
    file_close(folder);
    return log;
}

static int finish_change(int log, int result) {
    KEEP_ERRNO;
    if (log < 0)
        return result;
    if (file_check_access(settings()->directory, W_OK | X_OK) < 0)
        log_file_write_loss(log, LOST_USER, (unsigned)syscall(SYS_getuid));
    file_close(log);
    return result;
}

EXPORT int setuid(uid_t uid) {
    int log = prepare_change(uid);
    return finish_change(log, LIBC(setuid)(uid));
}

EXPORT int setreuid(uid_t ruid, uid_t euid) {
    int log = prepare_change(ruid);
    return finish_change(log, LIBC(setreuid)(ruid, euid));
}

EXPORT int setresuid(uid_t ruid, uid_t euid, uid_t suid) {
    int log = prepare_change(ruid);
    return finish_change(log, LIBC(setresuid)(ruid, euid, suid));
}
