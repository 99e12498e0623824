#include "companion/elf_symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

struct request {
    struct function_extent *functions;
    size_t count;
};

static bool holds(const struct dl_phdr_info *file, const void *address) {
    for (int i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - file->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static void scan_table(const Elf_Data *table, uintptr_t base, const struct request *request) {
    /* libLLVM has tens of thousands of symbols: most are turned away by one bit test. */
    uint8_t wanted[4096] = {0};
    for (size_t i = 0; i < request->count; i++)
        wanted[((uintptr_t)request->functions[i].entry - base) / 16 % sizeof wanted] = 1;
    const ElfW(Sym) *symbols = table->d_buf;
    const ElfW(Sym) *end = symbols + table->d_size / sizeof *symbols;
    for (const ElfW(Sym) *symbol = symbols; symbol < end; symbol++) {
        if (!wanted[symbol->st_value / 16 % sizeof wanted])
            continue;
        for (size_t i = 0; i < request->count; i++) {
            if (base + symbol->st_value == (uintptr_t)request->functions[i].entry &&
                GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
                request->functions[i].size = symbol->st_size;
        }
    }
}

static void scan_file(const struct dl_phdr_info *file, const struct request *request) {
    int fd = open(file->dlpi_name[0] ? file->dlpi_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        const Elf_Data *table = elf_getdata(section, NULL);
        if (table)
            scan_table(table, file->dlpi_addr, request);
    }
    elf_end(elf);
    close(fd);
}

static int visit(struct dl_phdr_info *file, size_t size, void *data) {
    (void)size;
    const struct request *request = data;
    for (size_t i = 0; i < request->count; i++) {
        if (holds(file, request->functions[i].entry)) {
            scan_file(file, request);
            break;
        }
    }
    return 0;
}

void elf_function_sizes(struct function_extent *functions, size_t count) {
    elf_version(EV_CURRENT);
    dl_iterate_phdr(visit, &(struct request){functions, count});
}
