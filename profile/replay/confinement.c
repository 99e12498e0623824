#include "profile/replay/confinement.h"

#include "profile/util/files.h"
#include "profile/util/paths.h"
#include "profile/util/spawn.h"
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* glibc 2.28 has no headers for these calls, whose numbers are the same on all processors. */
#define CALL_MOUNT_SETATTR 442
#define CALL_LANDLOCK_CREATE 444
#define CALL_LANDLOCK_ADD 445
#define CALL_LANDLOCK_RESTRICT 446
#define ON_ALL_BELOW 0x8000
#define READ_ONLY 1
/* To write, to remove, and to make each kind of file; from its second version on also to move files
 * between folders, without which no such move is allowed; and from the third, to truncate. */
#define LANDLOCK_WRITES 0x1ff2
#define LANDLOCK_MOVES 0x2000
#define LANDLOCK_TRUNCATES 0x4000

struct layout {
    const char *scratch;
    const char *store;
    const word_list *roots;
};

static bool set_read_only(const char *path, bool is_read_only) {
    uint64_t attributes[4] = {is_read_only ? READ_ONLY : 0, is_read_only ? 0 : READ_ONLY};
    return syscall(CALL_MOUNT_SETATTR, AT_FDCWD, path, is_read_only ? ON_ALL_BELOW : 0, attributes,
                   sizeof attributes) == 0;
}

static bool put(const char *path, const char *text) {
    int fd = open(path, O_WRONLY);
    return fd >= 0 && write(fd, text, strlen(text)) > 0 && close(fd) == 0;
}

static bool leave_namespace(void) {
    AUTO_FREE char *user = text_format("%u %u 1", geteuid(), geteuid());
    AUTO_FREE char *group = text_format("%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWNS) == 0 ||
           (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && put("/proc/self/setgroups", "deny") &&
            put("/proc/self/uid_map", user) && put("/proc/self/gid_map", group));
}

static bool has_mount_below(const char *folder) {
    FILE *table = setmntent("/proc/self/mounts", "r");
    bool has_one = !table;
    for (const struct mntent *entry; !has_one && (entry = getmntent(table));)
        has_one = path_is_below(folder, entry->mnt_dir);
    if (table)
        endmntent(table);
    return has_one;
}

/* Programs write to /tmp and to their home whatever they are told. Under an overlay they can, and
 * it stays in the scratch folder, which is the working folder. */
static bool cover(const char *folder, const char *layers) {
    AUTO_FREE char *real = folder ? realpath(folder, NULL) : NULL;
    AUTO_FREE char *upper = concat(layers, "/upper", NULL);
    AUTO_FREE char *work = concat(layers, "/work", NULL);
    AUTO_FREE char *options =
        real ? concat("lowerdir=", real, ",upperdir=", upper, ",workdir=", work, NULL) : NULL;
    struct stat status;
    return real && real[1] && !strpbrk(real, ",:\\") && !has_mount_below(real) &&
           stat(real, &status) == 0 && files_make_folder(upper) && files_make_folder(work) &&
           chmod(upper, status.st_mode & ALLPERMS) == 0 &&
           mount("overlay", real, "overlay", 0, options) == 0;
}

static bool bind_here(const char *relative, const char *target) {
    return mount(relative, target, NULL, MS_BIND | MS_REC, NULL) == 0;
}

/* Each source is named from the scratch folder, since its whole path may come to be covered. */
static int arrange(const void *context) {
    const struct layout *layout = context;
    const char *store = path_below(layout->scratch, layout->store);
    if (!leave_namespace() || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
        chdir(layout->scratch) < 0)
        return errno;
    word_list writable = {0};
    const char *covered[] = {P_tmpdir, getenv("HOME")};
    for (size_t i = 0; i < COUNT_OF(covered); i++) {
        if (cover(covered[i], text_format("%s.layers%zu", store, i)))
            VECTOR_PUSH(&writable, covered[i]);
    }
    bool is_made = true;
    VECTOR_FOR_EACH (root, layout->roots) {
        char *git = concat(*root, "/.git", NULL);
        char *copy = concat(store, *root, NULL);
        char *copy_of_git = concat(store, git, NULL);
        if (access(concat(git, "/.", NULL), F_OK) == 0)
            is_made &= files_make_folder(copy_of_git) && bind_here(git, copy_of_git);
        is_made &= bind_here(copy, *root);
        VECTOR_PUSH(&writable, *root);
    }
    is_made &= files_make_folder(layout->scratch) &&
               mount(".", layout->scratch, NULL, MS_BIND, NULL) == 0 && set_read_only("/", true);
    VECTOR_PUSH(&writable, layout->scratch);
    VECTOR_FOR_EACH (folder, &writable)
        is_made &= set_read_only(*folder, false) || *folder == covered[0] || *folder == covered[1];
    set_read_only("/dev/shm", false);
    set_read_only("/proc", false);
    return is_made ? 0 : EPERM;
}

/* A namespace lasts as long as a descriptor for it does. */
struct confinement confinement_make(const char *scratch, const char *store,
                                    const word_list *roots) {
    struct confinement self = {scratch, false, {-1, -1}};
    pid_t pid = spawn_start(&(struct spawn){"sleep", LIST("sleep", "1000"), LIST(NULL), "/",
                                            "/dev/null", .prepare = arrange,
                                            .context = &(struct layout){scratch, store, roots}});
    for (int i = 0; pid > 0 && i < 2; i++) {
        AUTO_FREE char *path = text_format("/proc/%d/ns/%s", (int)pid, i ? "mnt" : "user");
        self.namespaces[i] = open(path, O_RDONLY | O_CLOEXEC);
    }
    if (pid > 0) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    self.is_mounted = self.namespaces[1] >= 0;
    return self;
}

void confinement_free(struct confinement *self) {
    for (int i = 0; self->is_mounted && i < 2; i++)
        close(self->namespaces[i]);
    self->is_mounted = false;
}

/* 0 unless it allows moves. */
static uint64_t landlock_rights(void) {
    long version = syscall(CALL_LANDLOCK_CREATE, NULL, 0L, 1L);
    return version < 2 ? 0
                       : LANDLOCK_WRITES | LANDLOCK_MOVES | (version > 2 ? LANDLOCK_TRUNCATES : 0);
}

bool confinement_holds(const struct confinement *self) {
    return self->is_mounted || landlock_rights();
}

static int enter_landlock(const char *scratch, uint64_t rights) {
    long rules = syscall(CALL_LANDLOCK_CREATE, &rights, sizeof rights, 0L);
    for (const char *const *folder = LIST(scratch, "/dev", "/proc"), *const *end = folder + 3;
         folder < end; folder++) {
        struct __attribute__((packed)) {
            uint64_t rights;
            int32_t folder;
        } rule = {rights, open(*folder, O_PATH | O_CLOEXEC)};
        if (syscall(CALL_LANDLOCK_ADD, rules, 1L, &rule, 0L) < 0)
            return errno;
    }
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0 ||
                   syscall(CALL_LANDLOCK_RESTRICT, rules, 0L) < 0
               ? errno
               : 0;
}

int confinement_enter(const struct confinement *self) {
    if (!self->is_mounted)
        return landlock_rights() ? enter_landlock(self->scratch, landlock_rights()) : 0;
    /* That fails where no namespace of users was needed. */
    setns(self->namespaces[0], CLONE_NEWUSER);
    return setns(self->namespaces[1], CLONE_NEWNS) < 0 ? errno : 0;
}
