#include "preload/symbols.h"

#include <dlfcn.h>
#include <link.h>

struct search {
    const char *prefix; /* The file whose name starts so is wanted; or if it is NULL, */
    uintptr_t address;  /* the file that holds this; or if it is 0, */
    size_t size;        /* a file besides libc that is this large; or if it is 0, */
    size_t skip;        /* the file after this many others. */
    struct loaded_file *file;
};

static int visit(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    if (search->prefix &&
        strncmp(basename(info->dlpi_name), search->prefix, strlen(search->prefix)) != 0)
        return 0;
    struct loaded_file file = {
        .start = UINTPTR_MAX, .path = info->dlpi_name, .base = info->dlpi_addr};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            file.dynamic_section = start;
        if (segment->p_type == PT_LOAD) {
            file.start = start < file.start ? start : file.start;
            file.end = start + segment->p_memsz;
        }
    }
    *search->file = file;
    if (search->address)
        return search->address >= file.start && search->address < file.end;
    if (search->size)
        return file.end - file.start >= search->size &&
               strncmp(basename(file.path), "libc.so", strlen("libc.so")) != 0;
    return search->skip-- == 0;
}

bool symbols_file_at(const void *address, struct loaded_file *file) {
    return dl_iterate_phdr(visit, &(struct search){.address = (uintptr_t)address, .file = file});
}

bool symbols_library_at(const void *address, struct loaded_file *file) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    const struct link_map *map = found.dlfo_link_map;
    *file = (struct loaded_file){.start = (uintptr_t)found.dlfo_map_start,
                                 .end = (uintptr_t)found.dlfo_map_end,
                                 .path = map->l_name,
                                 .base = map->l_addr,
                                 .dynamic_section = (uintptr_t)map->l_ld};
    return map->l_name[0];
}

bool symbols_library(const char *prefix, struct loaded_file *file) {
    return dl_iterate_phdr(visit, &(struct search){.prefix = prefix, .file = file});
}

bool symbols_has_large_file(size_t size) {
    return dl_iterate_phdr(visit, &(struct search){.size = size, .file = &(struct loaded_file){0}});
}

bool symbols_has_name(const struct loaded_file *file, const char *name) {
    uintptr_t names = 0;
    size_t size = 0;
    // NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as integers
    for (const ElfW(Dyn) *entry = (void *)file->dynamic_section; entry && entry->d_tag; entry++) {
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
        size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
    }
    /* The loader relocates the entry only if the section can be written. */
    names += names && names < file->start ? file->base : 0;
    return names && memmem((void *)names, size, name, strlen(name) + 1);
    // NOLINTEND(performance-no-int-to-ptr)
}

void *symbols_find(void *scope, const char *name) {
    KEEP_ERRNO;
    void *address = dlsym(scope, name);
    if (!address)
        dlerror();
    return address;
}

void *symbols_library_scope(const struct loaded_file *library, const char *name) {
    if (!library->path[0])
        return NULL;
    void *scope = dlopen(library->path, RTLD_LAZY | RTLD_NOLOAD);
    if (!scope) {
        dlerror();
        return NULL;
    }
    struct loaded_file ours;
    uintptr_t address = (uintptr_t)symbols_find(scope, name);
    if (address && symbols_file_at(visit, &ours) && (address < ours.start || address >= ours.end))
        return scope;
    dlclose(scope);
    return NULL;
}

void *symbols_scope(const void *caller, const char *name) {
    KEEP_ERRNO;
    struct loaded_file file;
    void *scope = symbols_file_at(caller, &file) ? symbols_library_scope(&file, name) : NULL;
    if (!scope && symbols_find(RTLD_NEXT, name))
        return RTLD_NEXT;
    /* After a tail call, the return address is in a file that knows nothing of the symbol. */
    for (size_t i = 0; !scope; i++) {
        if (!dl_iterate_phdr(visit, &(struct search){.skip = i, .file = &file}))
            return RTLD_NEXT;
        scope = symbols_library_scope(&file, name);
    }
    return scope;
}
