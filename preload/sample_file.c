#include "preload/sample_file.h"

#include "preload/files.h"
#include "preload/session.h"
#include "preload/settings.h"
#include "preload/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_MODULES 256
#define SMALLEST_PAGE 4096

LARGE static char path[PATH_MAX];

/* The rest is for the one thread that is writing. */
static bool is_writing;
LARGE static struct {
    uintptr_t start;
    uintptr_t end;
} known[MOST_MODULES];
static size_t known_count;
LARGE static struct {
    struct sample_module module;
    char path[PATH_MAX + 8];
} record;

bool sample_file_prepare(void) {
    return settings()->directory &&
           snprintf(path, sizeof path, "%s/%016" PRIx64 SAMPLES_SUFFIX, settings()->directory,
                    session_image()) < (int)sizeof path;
}

static void copy_build_id(const char *notes, size_t size) {
    for (const char *end = notes + size; (size_t)(end - notes) >= sizeof(ElfW(Nhdr));) {
        const ElfW(Nhdr) *note = (const void *)notes;
        size_t name_size = (note->n_namesz + 3UL) & ~3UL;
        size_t whole = sizeof *note + name_size + ((note->n_descsz + 3UL) & ~3UL);
        if (whole > (size_t)(end - notes))
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            note->n_descsz <= LONGEST_BUILD_ID) {
            record.module.build_id_size = note->n_descsz;
            memcpy(record.module.build_id, notes + sizeof *note + name_size, note->n_descsz);
        }
        notes += whole;
    }
}

static void copy_path(const char *name) {
    char *end = record.path;
    name = name[0] ? name : settings()->program;
    if (strcmp(name, OWN_PROGRAM) == 0) {
        long size = syscall(SYS_readlinkat, AT_FDCWD, name, end, PATH_MAX - 1);
        end += size > 0 ? size : 0;
    } else if (strlen(settings()->first_folder) + strlen(name) < PATH_MAX - 1) {
        if (name[0] != '/' && strchr(name, '/'))
            end = stpcpy(stpcpy(end, settings()->first_folder), "/");
        end = stpcpy(end, name);
    }
    memset(end, 0, 8);
    record.module.header = (struct sample_header){
        SAMPLE_MODULE,
        (uint32_t)(sizeof record.module + ((size_t)(end - record.path) + 8) / 8 * 8)};
}

/* The program headers are mapped with the first page, unless a tool such as BOLT moved them. */
static void find_build_id(const ElfW(Ehdr) * header) {
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > SMALLEST_PAGE)
        return;
    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++) {
        uintptr_t notes = record.module.base + segment->p_vaddr;
        if (segment->p_type == PT_NOTE && segment->p_align <= 4)
            copy_build_id((void *)notes, segment->p_memsz); // NOLINT(performance-no-int-to-ptr)
    }
}

static void describe_module(const struct loaded_file *file) {
    record.module =
        (struct sample_module){.start = file->start, .end = file->end, .base = file->base};
    find_build_id((const void *)file->start); // NOLINT(performance-no-int-to-ptr)
    copy_path(file->path);
    struct stat status;
    if (file_status(AT_FDCWD, record.path, &status) == 0) {
        record.module.file_size = (uint64_t)status.st_size;
        record.module.modified_epoch_ns = ns_of(status.st_mtim);
    }
}

static void write_module(int fd, void *address) {
    for (size_t i = 0; i < known_count; i++) {
        if ((uintptr_t)address >= known[i].start && (uintptr_t)address < known[i].end)
            return;
    }
    struct loaded_file file;
    if (known_count == MOST_MODULES || !symbols_file_without_lock(address, &file))
        return;
    describe_module(&file);
    known[known_count].start = record.module.start;
    known[known_count++].end = record.module.end;
    file_write(fd, &record, record.module.header.size);
}

void sample_file_write(struct sample *sample, size_t frame_count) {
    /* A handler must not wait, so of two samples at one instant, one is lost. */
    if (__atomic_exchange_n(&is_writing, true, __ATOMIC_ACQUIRE))
        return;
    int fd = file_open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
    if (fd == -ENOENT && session_join() == 0)
        fd = file_open(path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL);
    if (fd >= 0) {
        for (size_t i = 0; i < frame_count; i++)
            write_module(fd, sample->frames[i]);
        sample->stack.header = (struct sample_header){
            SAMPLE_STACK, (uint32_t)(sizeof sample->stack + frame_count * sizeof(void *))};
        file_write(fd, sample, sample->stack.header.size);
        file_close(fd);
    }
    __atomic_store_n(&is_writing, false, __ATOMIC_RELEASE);
}
