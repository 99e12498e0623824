/* ELF files and their symbols, through libelf. */
#ifndef CCPROF_UTIL_ELF_SYMBOLS_H
#define CCPROF_UTIL_ELF_SYMBOLS_H

#include "profile/util/memory.h"
#include <gelf.h>
#include <sys/stat.h>

struct elf_symbol {
    const char *name; /* It lasts as long as the file is open. */
    GElf_Sym entry;
    size_t section; /* 0 if it is in none. */
};

typedef VECTOR(struct elf_symbol) elf_symbol_list;

/* NULL unless it is an ELF file; end it with elf_end. `status` receives the file's. */
Elf *elf_symbols_open(const char *path, struct stat *status);

/* Those of SHT_SYMTAB or of SHT_DYNSYM, each at its index. Free the items. */
elf_symbol_list elf_symbols_read(Elf *elf, unsigned table_type);

/* Steps through the sections, from NULL to NULL. */
Elf_Scn *elf_symbols_next_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header, const char **name);

#endif
