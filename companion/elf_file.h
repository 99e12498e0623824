/* The file on disk behind a part of the host's memory. */
#ifndef CCPROF_ELF_FILE_H
#define CCPROF_ELF_FILE_H

#include "include/companion.h"

#include <gelf.h>
#include <link.h>

struct elf_file {
    int fd;
    Elf *elf;
    uintptr_t base;
};

struct elf_symbols {
    const ElfW(Sym) * items;
    size_t count;
    const char *names; /* The last of them ends in a NUL. */
    size_t names_size;
};

/* Fails if the file cannot be read, or has been replaced since it was loaded. */
bool elf_file_open(struct elf_file *file, const void *address);
void elf_file_close(struct elf_file *file);

/* Stands for the loaded segment that holds `address`. */
const void *elf_file_segment_at(const void *address);

struct gap {
    uintptr_t start;
    uintptr_t end;
};

/* The whole pages that a library keeps, unused, after the segment at `address`. It may be empty. */
struct gap elf_file_gap_after(const void *address);

/* The table of type SHT_DYNSYM or SHT_SYMTAB. It is empty if the file has none. */
struct elf_symbols elf_file_symbols(const struct elf_file *file, unsigned type);

/* The symbol at `index`, if it is that of a function which the file defines; or NULL. */
static inline const char *elf_symbols_function(const struct elf_symbols *symbols, size_t index) {
    const ElfW(Sym) *symbol = &symbols->items[index];
    return GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size &&
                   symbol->st_shndx != SHN_UNDEF && symbol->st_name < symbols->names_size
               ? symbols->names + symbol->st_name
               : NULL;
}

/* Puts the file's separate debug file in its place, if one is installed. */
void elf_file_use_debug_file(struct elf_file *file);

/* Fills in the sizes that are 0, of exported functions in one loaded file. */
void elf_file_measure(struct function_extent *const *functions, size_t count);

/* See struct companion. */
size_t elf_file_read_section(const void *address, const char *name, void *bytes, size_t size);
bool elf_file_has_text(const void *address, const char *text);

#endif
