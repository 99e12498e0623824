#include "preload/symbols.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#define NARROW_GAP (16 << 10)

#if !__GLIBC_PREREQ(2, 35)
/* A build on an older glibc uses it too, where it runs on a newer. */
struct dl_find_object {
    unsigned long long dlfo_flags;
    void *dlfo_map_start;
    void *dlfo_map_end;
    struct link_map *dlfo_link_map;
    void *dlfo_eh_frame;
    unsigned long long reserved[7];
};
int _dl_find_object(void *address, struct dl_find_object *result);
#endif

struct search {
    bool (*is_wanted)(const struct loaded_file *file, void *context);
    void *context;
    struct loaded_file *file;
};

static int visit(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    struct loaded_file file = {
        .start = UINTPTR_MAX, .path = info->dlpi_name, .base = info->dlpi_addr};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            file.dynamic_section = start;
        if (segment->p_type == PT_GNU_EH_FRAME)
            file.unwind_index = start;
        /* The kernel leaves the gaps in the loader free, and other files come to lie in a wide one.
         */
        bool is_apart = file.end && start > file.end + NARROW_GAP && file.base &&
                        file.base == getauxval(AT_BASE);
        if (segment->p_type == PT_LOAD && !is_apart) {
            file.start = start < file.start ? start : file.start;
            file.end = start + segment->p_memsz;
        }
    }
    *search->file = file;
    return search->is_wanted(&file, search->context);
}

bool symbols_search(bool (*is_wanted)(const struct loaded_file *file, void *context), void *context,
                    struct loaded_file *file) {
    return dl_iterate_phdr(visit, &(struct search){is_wanted, context, file});
}

static bool holds(const struct loaded_file *file, void *address) {
    return symbols_file_holds(file, address);
}

bool symbols_file_at(const void *address, struct loaded_file *file) {
    return symbols_search(holds, (void *)address, file);
}

#define MOST_REMEMBERED 128
LARGE static struct loaded_file remembered[MOST_REMEMBERED];
static size_t remembered_count;

static bool remember(const struct loaded_file *file, void *unused) {
    (void)unused;
    if (remembered_count < MOST_REMEMBERED) {
        remembered[remembered_count] = *file;
        __atomic_add_fetch(&remembered_count, 1, __ATOMIC_RELEASE);
    }
    return false;
}

void symbols_remember_files(void) {
    if (!_dl_find_object)
        symbols_search(remember, NULL, &(struct loaded_file){0});
}

void symbols_remember_module(const void *address) {
    struct loaded_file file;
    if (remembered_count && symbols_file_at(address, &file))
        remember(&file, NULL);
}

bool symbols_file_without_lock(const void *address, struct loaded_file *file) {
    for (size_t i = 0; i < __atomic_load_n(&remembered_count, __ATOMIC_ACQUIRE); i++) {
        *file = remembered[i];
        if (symbols_file_holds(file, address))
            return true;
    }
    struct dl_find_object found;
    if (!_dl_find_object || _dl_find_object((void *)address, &found) != 0)
        return false;
    const struct link_map *map = found.dlfo_link_map;
    *file = (struct loaded_file){.start = (uintptr_t)found.dlfo_map_start,
                                 .end = (uintptr_t)found.dlfo_map_end,
                                 .path = map->l_name,
                                 .base = map->l_addr,
                                 .dynamic_section = (uintptr_t)map->l_ld,
                                 .unwind_index = (uintptr_t)found.dlfo_eh_frame};
    return true;
}

bool symbols_is_in_file(const void *address, struct loaded_file *file) {
    return (_dl_find_object ? symbols_file_without_lock : symbols_file_at)(address, file);
}

bool symbols_library_at(const void *address, struct loaded_file *file) {
    return symbols_is_in_file(address, file) && file->path[0];
}

static bool has_prefix(const struct loaded_file *file, void *prefix) {
    return strncmp(basename(file->path), prefix, strlen(prefix)) == 0;
}

bool symbols_library(const char *prefix, struct loaded_file *file) {
    return symbols_search(has_prefix, (void *)prefix, file);
}

bool symbols_is_libc(const struct loaded_file *file) {
    return has_prefix(file, "libc.so");
}

static bool is_large(const struct loaded_file *file, void *size) {
    return file->end - file->start >= *(size_t *)size && !symbols_is_libc(file);
}

bool symbols_has_large_file(size_t size) {
    return symbols_search(is_large, &size, &(struct loaded_file){0});
}

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as integers
static uintptr_t dynamic_value(const struct loaded_file *file, int64_t tag) {
    for (const ElfW(Dyn) *entry = (void *)file->dynamic_section; entry && entry->d_tag; entry++) {
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    }
    return 0;
}

const void *symbols_table(const struct loaded_file *file, int64_t tag) {
    uintptr_t address = dynamic_value(file, tag);
    /* The loader relocates the entry only if the section can be written. */
    return (void *)(address + (address && address < file->start ? file->base : 0));
}
// NOLINTEND(performance-no-int-to-ptr)

bool symbols_has_name(const struct loaded_file *file, const char *name) {
    const char *names = symbols_table(file, DT_STRTAB);
    return names && memmem(names, dynamic_value(file, DT_STRSZ), name, strlen(name) + 1);
}

void *symbols_find(void *scope, const char *name) {
    KEEP_ERRNO;
    if (!dlsym)
        return NULL;
    void *address = dlsym(scope, name);
    if (!address)
        dlerror();
    return address;
}

void *symbols_library_scope(const struct loaded_file *library, const char *name) {
    if (!library->path[0] || !dlopen)
        return NULL;
    void *scope = dlopen(library->path, RTLD_LAZY | RTLD_NOLOAD);
    if (!scope) {
        dlerror();
        return NULL;
    }
    struct loaded_file ours;
    const void *address = symbols_find(scope, name);
    if (address && symbols_file_at(visit, &ours) && !symbols_file_holds(&ours, address))
        return scope;
    dlclose(scope);
    return NULL;
}

static bool count_down(const struct loaded_file *file, void *left) {
    (void)file;
    return (*(size_t *)left)-- == 0;
}

void *symbols_scope(const void *caller, const char *name) {
    KEEP_ERRNO;
    struct loaded_file file;
    void *scope = symbols_file_at(caller, &file) ? symbols_library_scope(&file, name) : NULL;
    if (!scope && symbols_find(RTLD_NEXT, name))
        return RTLD_NEXT;
    /* After a tail call, the return address is in a file that knows nothing of the symbol. */
    for (size_t i = 0; !scope; i++) {
        if (!symbols_search(count_down, &(size_t){i}, &file))
            return RTLD_NEXT;
        scope = symbols_library_scope(&file, name);
    }
    return scope;
}
