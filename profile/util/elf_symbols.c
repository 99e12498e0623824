#include "profile/util/elf_symbols.h"

#include <fcntl.h>
#include <unistd.h>

Elf *elf_symbols_open(const char *path, struct stat *status) {
    elf_version(EV_CURRENT);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    Elf *elf = fstat(fd, status) == 0 && S_ISREG(status->st_mode)
                   ? elf_begin(fd, ELF_C_READ_MMAP, NULL)
                   : NULL;
    if (elf)
        elf_cntl(elf, ELF_C_FDDONE);
    close(fd);
    if (elf_kind(elf) == ELF_K_ELF)
        return elf;
    elf_end(elf);
    return NULL;
}

Elf_Scn *elf_symbols_next_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header,
                                  const char **name) {
    section = elf_nextscn(elf, section);
    if (!section || !gelf_getshdr(section, header))
        return NULL;
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    *name = elf_strptr(elf, names, header->sh_name);
    *name = *name ? *name : "";
    return section;
}

elf_symbol_list elf_symbols_read(Elf *elf, unsigned table_type) {
    Elf_Data *table = NULL;
    Elf_Data *large_indices = NULL;
    size_t names = 0;
    GElf_Shdr header;
    const char *name;
    for (Elf_Scn *section = NULL;
         (section = elf_symbols_next_section(elf, section, &header, &name));) {
        names = header.sh_type == table_type ? header.sh_link : names;
        table = header.sh_type == table_type ? elf_getdata(section, NULL) : table;
        large_indices =
            header.sh_type == SHT_SYMTAB_SHNDX ? elf_getdata(section, NULL) : large_indices;
    }
    elf_symbol_list symbols = {0};
    GElf_Sym entry;
    Elf32_Word index;
    for (int i = 0;
         table && gelf_getsymshndx(table, table_type == SHT_SYMTAB ? large_indices : NULL, i,
                                   &entry, &index);
         i++) {
        name = elf_strptr(elf, names, entry.st_name);
        VECTOR_PUSH(&symbols, (struct elf_symbol){name ? name : "", entry,
                                                  entry.st_shndx == SHN_XINDEX     ? index
                                                  : entry.st_shndx < SHN_LORESERVE ? entry.st_shndx
                                                                                   : 0});
    }
    return symbols;
}
