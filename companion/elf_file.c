#include "companion/elf_file.h"

#include "include/debug_file.h"
#include "include/own_program.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct search {
    uintptr_t address;
    struct dl_phdr_info found;
    const void *segment;
};

static int holds_address(struct dl_phdr_info *file, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    for (int i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - file->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->found = *file;
            search->segment = segment;
            return 1;
        }
    }
    return 0;
}

const void *elf_file_segment_at(const void *address) {
    struct search search = {.address = (uintptr_t)address};
    return dl_iterate_phdr(holds_address, &search) ? search.segment : address;
}

struct gap elf_file_gap_after(const void *address) {
    struct search search = {.address = (uintptr_t)address};
    if (!dl_iterate_phdr(holds_address, &search) || !search.found.dlpi_name[0])
        return (struct gap){0};
    const ElfW(Phdr) *code = search.segment;
    if (code + 1 == search.found.dlpi_phdr + search.found.dlpi_phnum || code[1].p_type != PT_LOAD)
        return (struct gap){0};
    uintptr_t page = (uintptr_t)getpagesize();
    return (struct gap){search.found.dlpi_addr +
                            (code->p_vaddr + code->p_memsz + page - 1) / page * page,
                        search.found.dlpi_addr + code[1].p_vaddr / page * page};
}

static bool is_as_loaded(Elf *elf, const struct dl_phdr_info *loaded) {
    for (int i = 0; i < loaded->dlpi_phnum; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, i, &segment) || segment.p_vaddr != loaded->dlpi_phdr[i].p_vaddr ||
            segment.p_memsz != loaded->dlpi_phdr[i].p_memsz)
            return false;
    }
    return true;
}

bool elf_file_open(struct elf_file *file, const void *address) {
    struct search search = {.address = (uintptr_t)address};
    if (!dl_iterate_phdr(holds_address, &search))
        return false;
    const char *path = search.found.dlpi_name[0] ? search.found.dlpi_name : own_program_path();
    *file = (struct elf_file){open(path, O_RDONLY | O_CLOEXEC), NULL, search.found.dlpi_addr};
    if (file->fd < 0)
        return false;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    if (file->elf && is_as_loaded(file->elf, &search.found))
        return true;
    elf_file_close(file);
    return false;
}

void elf_file_close(struct elf_file *file) {
    elf_end(file->elf);
    close(file->fd);
}

struct elf_symbols elf_file_symbols(const struct elf_file *file, unsigned type) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != type)
            continue;
        const Elf_Data *table = elf_getdata(section, NULL);
        const Elf_Data *names = elf_getdata(elf_getscn(file->elf, header.sh_link), NULL);
        if (table && names && names->d_size && !((char *)names->d_buf)[names->d_size - 1])
            return (struct elf_symbols){table->d_buf, table->d_size / sizeof(ElfW(Sym)),
                                        names->d_buf, names->d_size};
    }
    return (struct elf_symbols){0};
}

/* A function's entry in the unwind tables, as compilers for x86-64 encode it. */
struct frame_description {
    uint32_t length;
    uint32_t common_entry;
    int32_t start; /* From this field. */
    uint32_t size;
};

/* The index of those, as linkers write it. Its offsets count from its start. */
struct frame_index {
    uint8_t version_and_encodings[4];
    int32_t frames;
    uint32_t count;
    int32_t rows[][2]; /* A function, and its description. */
};

static int by_start(const void *offset, const void *row) {
    return (*(const intptr_t *)offset > *(const int32_t *)row) -
           (*(const intptr_t *)offset < *(const int32_t *)row);
}

static size_t size_from_unwind_table(void *entry) {
    struct search search = {.address = (uintptr_t)entry};
    const struct frame_index *index = NULL;
    for (int i = dl_iterate_phdr(holds_address, &search) ? search.found.dlpi_phnum : 0; i-- > 0;) {
        if (search.found.dlpi_phdr[i].p_type ==
            PT_GNU_EH_FRAME) // NOLINTNEXTLINE(performance-no-int-to-ptr)
            index = (const void *)(search.found.dlpi_addr + search.found.dlpi_phdr[i].p_vaddr);
    }
    if (!index || memcmp(index->version_and_encodings, "\x01\x1b\x03\x3b", 4) != 0)
        return 0;
    intptr_t offset = (intptr_t)entry - (intptr_t)index;
    const int32_t *row = bsearch(&offset, index->rows, index->count, sizeof *index->rows, by_start);
    const struct frame_description *frame =
        row ? (const void *)((const char *)index + row[1]) : NULL;
    if (frame && (const char *)&frame->start + frame->start == entry)
        return frame->size;
    /* Code that is not position-independent can have the address itself there. */
    return frame && (uint32_t)frame->start == (uintptr_t)entry ? frame->size : 0;
}

void elf_file_measure(struct function_extent *const *functions, size_t count) {
    for (size_t i = 0; i < count; i++)
        functions[i]->size =
            functions[i]->size ? functions[i]->size : size_from_unwind_table(functions[i]->entry);
    size_t first = 0;
    while (first < count && functions[first]->size)
        first++;
    struct elf_file file;
    if (first == count || !elf_file_open(&file, functions[first]->entry))
        return;
    /* libLLVM has tens of thousands of symbols: most are turned away by one bit test. */
    uint8_t wanted[4096] = {0};
    for (size_t i = first; i < count; i++)
        wanted[((uintptr_t)functions[i]->entry - file.base) / 16 % sizeof wanted] = 1;
    struct elf_symbols symbols = elf_file_symbols(&file, SHT_DYNSYM);
    for (size_t index = 0; index < symbols.count; index++) {
        const ElfW(Sym) *symbol = &symbols.items[index];
        for (size_t i = first; wanted[symbol->st_value / 16 % sizeof wanted] && i < count; i++) {
            if (file.base + symbol->st_value == (uintptr_t)functions[i]->entry &&
                GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
                functions[i]->size = symbol->st_size;
        }
    }
    elf_file_close(&file);
}

static const Elf_Data *section_called(const struct elf_file *file, const char *name) {
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *its_name =
            gelf_getshdr(section, &header) ? elf_strptr(file->elf, names, header.sh_name) : NULL;
        if (its_name && strcmp(its_name, name) == 0 && header.sh_type != SHT_NOBITS)
            return elf_rawdata(section, NULL);
    }
    return NULL;
}

void elf_file_use_debug_file(struct elf_file *file) {
    static const size_t id_offset = sizeof(ElfW(Nhdr)) + sizeof "GNU";
    const Elf_Data *note = section_called(file, ".note.gnu.build-id");
    char path[DEBUG_PATH_SIZE];
    if (!note || note->d_size < id_offset ||
        !debug_file_path(path, (uint8_t *)note->d_buf + id_offset, note->d_size - id_offset))
        return;
    struct elf_file debug = {open(path, O_RDONLY | O_CLOEXEC), NULL, file->base};
    if (debug.fd < 0)
        return;
    debug.elf = elf_begin(debug.fd, ELF_C_READ_MMAP, NULL);
    const Elf_Data *its = debug.elf ? section_called(&debug, ".note.gnu.build-id") : NULL;
    bool matches =
        its && its->d_size == note->d_size && memcmp(its->d_buf, note->d_buf, its->d_size) == 0;
    elf_file_close(matches ? file : &debug);
    *file = matches ? debug : *file;
}

size_t elf_file_read_section(const void *address, const char *name, void *bytes, size_t size) {
    struct elf_file file;
    if (!elf_file_open(&file, address))
        return 0;
    const Elf_Data *data = section_called(&file, name);
    size = !data ? 0 : size < data->d_size ? size : data->d_size;
    if (size)
        memcpy(bytes, data->d_buf, size);
    elf_file_close(&file);
    return size;
}

bool elf_file_has_text(const void *address, const char *text) {
    struct elf_file file;
    if (!elf_file_open(&file, address))
        return false;
    const Elf_Data *data = section_called(&file, ".rodata");
    bool has_text = data && memmem(data->d_buf, data->d_size, text, strlen(text));
    elf_file_close(&file);
    return has_text;
}
