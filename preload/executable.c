#include "preload/executable.h"

#include "preload/files.h"
#include "preload/settings.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel follows as many levels of #!. */
#define DEEPEST_SCRIPT 4
/* Enough for the program headers and the loader's path of nearly any program. */
#define HEAD_SIZE 2048
#define NAME_SIZE 17

extern const ElfW(Ehdr) __ehdr_start HIDDEN;

struct file {
    int fd;
    size_t head_size;
    union {
        char head[HEAD_SIZE];
        ElfW(Ehdr) header;
        Elf32_Ehdr header32;
    };
};

static bool read_at(const struct file *file, void *buffer, size_t size, uint64_t offset) {
    if (offset > file->head_size || size > file->head_size - offset)
        return file_read_at(file->fd, buffer, size, offset) == (long)size;
    memcpy(buffer, file->head + offset, size);
    return true;
}

static bool read_segment(const struct file *file, size_t index, ElfW(Phdr) * segment) {
    return index < file->header.e_phnum &&
           read_at(file, segment, sizeof *segment, file->header.e_phoff + index * sizeof *segment);
}

static bool find_segment(const struct file *file, uint32_t type, ElfW(Phdr) * segment) {
    for (size_t i = 0; read_segment(file, i, segment); i++) {
        if (segment->p_type == type)
            return true;
    }
    return false;
}

static const char *own_loader(void) {
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR); // NOLINT: it is an address
    const char *base = NULL;
    for (size_t i = 0, count = getauxval(AT_PHNUM); i < count; i++) {
        if (segments[i].p_type == PT_PHDR)
            base = (const char *)segments - segments[i].p_vaddr;
        else if (segments[i].p_type == PT_INTERP)
            return base + segments[i].p_vaddr;
    }
    return "";
}

/* The start of the string in the first dynamic entry with this tag, or an empty one. */
static void read_dynamic_name(const struct file *file, int64_t tag, char name[NAME_SIZE]) {
    ElfW(Phdr) segment;
    ElfW(Dyn) entries[64];
    long size = find_segment(file, PT_DYNAMIC, &segment)
                    ? file_read_at(file->fd, entries, sizeof entries, segment.p_offset)
                    : 0;
    uint64_t address = 0;
    bool has_tag = false;
    for (long i = 0; i < size / (long)sizeof *entries && entries[i].d_tag != DT_NULL; i++) {
        if (entries[i].d_tag == DT_STRTAB || (entries[i].d_tag == tag && !has_tag))
            address += entries[i].d_un.d_val;
        has_tag |= entries[i].d_tag == tag;
    }
    memset(name, 0, NAME_SIZE);
    for (size_t i = 0; has_tag && read_segment(file, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            read_at(file, name, NAME_SIZE - 1, address - segment.p_vaddr + segment.p_offset);
    }
}

/* Returns whether it is an ELF file. */
static bool read_head(struct file *file, int fd) {
    long size = file_read_at(fd, file->head, sizeof file->head - 1, 0);
    file->fd = fd;
    file->head_size = size > 0 ? (size_t)size : 0;
    return file->head_size >= sizeof file->header && !memcmp(file->head, ELFMAG, SELFMAG);
}

/* Whatever its path, glibc's loader calls itself ld-linux. */
static bool has_glibcs_loader(const struct file *file, const ElfW(Phdr) * interpreter) {
    char path[512] = {0};
    if (interpreter->p_filesz >= sizeof path ||
        !read_at(file, path, interpreter->p_filesz, interpreter->p_offset))
        return false;
    if (strcmp(path, own_loader()) == 0)
        return true;
    struct file loader;
    char name[NAME_SIZE] = "";
    int fd = file_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    if (read_head(&loader, fd))
        read_dynamic_name(&loader, DT_SONAME, name);
    file_close(fd);
    return strncmp(name, "ld-linux", strlen("ld-linux")) == 0;
}

/* AddressSanitizer's shared runtime is always the first library that a program needs. */
static bool needs_address_sanitizer(const struct file *file) {
    char name[NAME_SIZE];
    read_dynamic_name(file, DT_NEEDED, name);
    return memcmp(name, "libasan.", 8) == 0 || memcmp(name, "libclang_rt.asan", 16) == 0;
}

static bool is_privileged(int fd) {
    struct stat status;
    return file_status(fd, "", &status) == 0 &&
           ((status.st_mode & S_ISUID && status.st_uid != syscall(SYS_getuid)) ||
            (status.st_mode & S_ISGID && status.st_mode & S_IXGRP &&
             status.st_gid != syscall(SYS_getgid)));
}

static enum blind_spot inspect_32_bit(const struct file *file) {
    Elf32_Phdr segment;
    for (size_t i = 0; i < file->header32.e_phnum; i++) {
        if (!read_at(file, &segment, sizeof segment, file->header32.e_phoff + i * sizeof segment) ||
            segment.p_type == PT_DYNAMIC)
            return BLIND_FOREIGN;
    }
    return BLIND_STATIC;
}

static enum blind_spot inspect_elf(const struct file *file) {
    if (file->header.e_ident[EI_CLASS] == ELFCLASS32 && sizeof(void *) == 8)
        return inspect_32_bit(file);
    if (file->header.e_machine != __ehdr_start.e_machine)
        return BLIND_FOREIGN;
    ElfW(Phdr) interpreter;
    if (!find_segment(file, PT_INTERP, &interpreter))
        return BLIND_STATIC;
    if (!has_glibcs_loader(file, &interpreter))
        return BLIND_FOREIGN;
    return needs_address_sanitizer(file) ? BLIND_SANITIZED : BLIND_NONE;
}

/* A program can be run that cannot be read, as sudo on some systems. */
static int open_program(int folder, const char *path) {
    int fd = file_open_at(folder, path, O_RDONLY | O_NONBLOCK);
    return fd == -EACCES ? file_open_at(folder, path, O_PATH) : fd;
}

enum blind_spot executable_inspect(int fd) {
    struct file file;
    for (int depth = 0; fd >= 0; depth++) {
        enum blind_spot found = read_head(&file, fd) ? inspect_elf(&file) : BLIND_NONE;
        bool is_script = file.head_size >= 3 && memcmp(file.head, "#!", 2) == 0;
        if (found == BLIND_NONE && !is_script && is_privileged(fd))
            found = BLIND_PRIVILEGED;
        file_close(fd);
        if (!is_script || depth == DEEPEST_SCRIPT)
            return found;
        file.head[file.head_size] = '\0';
        char *interpreter = file.head + 2 + strspn(file.head + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        fd = open_program(AT_FDCWD, interpreter);
    }
    return BLIND_NONE;
}

bool executable_find(const char *name, const struct stat *except, char path[PATH_MAX]) {
    const char *folders = settings_find(environ, "PATH");
    size_t name_size = strlen(name) + 1;
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        size_t size = strcspn(folders, ":");
        if (size + 1 + name_size <= PATH_MAX) {
            char *end = mempcpy(path, folders, size);
            memcpy(size ? mempcpy(end, "/", 1) : end, name, name_size);
            struct stat status;
            if (file_check_access(path, X_OK) == 0 && file_status(AT_FDCWD, path, &status) == 0 &&
                S_ISREG(status.st_mode) &&
                !(except && status.st_dev == except->st_dev && status.st_ino == except->st_ino))
                return true;
        }
        folders += size;
        if (!*folders)
            return false;
    }
}

int executable_open(const struct launch *request) {
    char path[PATH_MAX];
    if (request->search && !strchr(request->path, '/'))
        return executable_find(request->path, NULL, path) ? open_program(AT_FDCWD, path) : -ENOENT;
    if (!request->path[0])
        return (int)syscall(SYS_fcntl, request->folder, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return open_program(request->folder, request->path);
}

/* For a sanitized program whose parent did not hide us from it. Its own definition would win. */
EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
