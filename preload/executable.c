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

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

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

/* Another loader brings another libc, in which this library may not load. */
static bool has_our_loader(const struct file *file, const ElfW(Phdr) * interpreter) {
    char loader[256] = {0};
    if (interpreter->p_filesz >= sizeof loader ||
        !read_at(file, loader, interpreter->p_filesz, interpreter->p_offset))
        return false;
    struct stat theirs;
    struct stat ours;
    return strcmp(loader, own_loader()) == 0 ||
           (syscall(SYS_newfstatat, AT_FDCWD, loader, &theirs, 0) == 0 &&
            syscall(SYS_newfstatat, AT_FDCWD, own_loader(), &ours, 0) == 0 &&
            theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino);
}

/* AddressSanitizer's shared runtime is always the first library that a program needs. */
static bool needs_address_sanitizer(const struct file *file) {
    ElfW(Phdr) segment;
    ElfW(Dyn) entries[64];
    long size = find_segment(file, PT_DYNAMIC, &segment)
                    ? file_read_at(file->fd, entries, sizeof entries, segment.p_offset)
                    : 0;
    uint64_t address = 0;
    bool has_needed = false;
    for (long i = 0; i < size / (long)sizeof *entries && entries[i].d_tag != DT_NULL; i++) {
        if (entries[i].d_tag == DT_STRTAB || (entries[i].d_tag == DT_NEEDED && !has_needed))
            address += entries[i].d_un.d_val;
        has_needed |= entries[i].d_tag == DT_NEEDED;
    }
    for (size_t i = 0; has_needed && read_segment(file, i, &segment); i++) {
        char name[16];
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return read_at(file, name, sizeof name, address - segment.p_vaddr + segment.p_offset) &&
                   (memcmp(name, "libasan.", 8) == 0 || memcmp(name, "libclang_rt.asan", 16) == 0);
    }
    return false;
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
    if (!has_our_loader(file, &interpreter))
        return BLIND_FOREIGN;
    return needs_address_sanitizer(file) ? BLIND_SANITIZED : BLIND_NONE;
}

/* Takes the descriptor. */
static enum blind_spot inspect(int fd) {
    struct file file;
    for (int depth = 0; fd >= 0; depth++) {
        long size = file_read_at(fd, file.head, sizeof file.head - 1, 0);
        file.fd = fd;
        file.head_size = size > 0 ? (size_t)size : 0;
        bool is_elf = file.head_size >= sizeof file.header && !memcmp(file.head, ELFMAG, SELFMAG);
        enum blind_spot found = is_elf ? inspect_elf(&file) : BLIND_NONE;
        file_close(fd);
        if (file.head_size < 3 || memcmp(file.head, "#!", 2) != 0 || depth == DEEPEST_SCRIPT)
            return found;
        file.head[file.head_size] = '\0';
        char *interpreter = file.head + 2 + strspn(file.head + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        fd = file_open(interpreter, O_RDONLY | O_NONBLOCK);
    }
    return BLIND_NONE;
}

static int open_on_path(const char *name) {
    const char *folders = settings_find(environ, "PATH");
    size_t name_size = strlen(name) + 1;
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        size_t size = strcspn(folders, ":");
        char path[PATH_MAX];
        if (size + 1 + name_size <= sizeof path) {
            char *end = mempcpy(path, folders, size);
            memcpy(size ? mempcpy(end, "/", 1) : end, name, name_size);
            struct stat status;
            if (syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0 &&
                syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode))
                return file_open(path, O_RDONLY | O_NONBLOCK);
        }
        folders += size;
        if (!*folders)
            return -ENOENT;
    }
}

enum blind_spot executable_inspect(int folder, const char *path, bool search) {
    if (search && !strchr(path, '/'))
        return inspect(open_on_path(path));
    if (!path[0])
        return inspect((int)syscall(SYS_fcntl, folder, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    return inspect(file_open_at(folder, path, O_RDONLY | O_NONBLOCK));
}

/* For a sanitized program whose parent did not hide us from it. Its own definition would win. */
EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
