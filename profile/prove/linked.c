#include "profile/prove/linked.h"

#include "profile/util/prose.h"
#include <inttypes.h>

#define LINKER_SYMBOLS                                                                \
    "_init", "_fini", "_end", "_edata", "_etext", "__bss_*", "__end__", "_bss_end__", \
        "__TMC_END__", "__dso_handle", "_DYNAMIC", "_GLOBAL_OFFSET_TABLE_"

struct linked {
    Elf *elf;
    struct arena *arena;
    struct map facts; /* What it has, each with a value in words. */
    struct map sizes; /* Of its global functions and variables. */
    word_list initialisers;
};

static Elf_Scn *next_loaded(Elf *elf, Elf_Scn *section, GElf_Shdr *header, const char **name) {
    while ((section = elf_symbols_next_section(elf, section, header, name)) &&
           (!(header->sh_flags & SHF_ALLOC) || header->sh_type == SHT_NOTE))
        continue;
    return section;
}

/* Where it starts, and what may be written or run, are in no section. */
static bool are_loaded_alike(Elf *const files[2]) {
    GElf_Ehdr headers[2];
    bool is_same = gelf_getehdr(files[0], &headers[0]) && gelf_getehdr(files[1], &headers[1]) &&
                   headers[0].e_type == headers[1].e_type &&
                   headers[0].e_entry == headers[1].e_entry &&
                   headers[0].e_phnum == headers[1].e_phnum;
    for (int i = 0; is_same && i < headers[0].e_phnum; i++) {
        GElf_Phdr segments[2];
        is_same = gelf_getphdr(files[0], i, &segments[0]) &&
                  gelf_getphdr(files[1], i, &segments[1]) &&
                  segments[0].p_type == segments[1].p_type &&
                  segments[0].p_flags == segments[1].p_flags &&
                  segments[0].p_memsz == segments[1].p_memsz;
    }
    return is_same;
}

bool linked_are_identical(const char *base, const char *new) {
    Elf *files[] = {elf_symbols_open(base, &(struct stat){0}),
                    elf_symbols_open(new, &(struct stat){0})};
    bool is_same = files[0] && files[1] && are_loaded_alike(files);
    Elf_Scn *sections[2] = {0};
    while (is_same) {
        GElf_Shdr headers[2];
        const char *names[2];
        Elf_Data *data[2];
        for (int i = 0; i < 2; i++) {
            sections[i] = next_loaded(files[i], sections[i], &headers[i], &names[i]);
            data[i] = sections[i] ? elf_rawdata(sections[i], NULL) : NULL;
        }
        is_same = !sections[0] == !sections[1];
        if (!sections[0] || !sections[1])
            break;
        is_same = strcmp(names[0], names[1]) == 0 && headers[0].sh_size == headers[1].sh_size &&
                  headers[0].sh_addr == headers[1].sh_addr &&
                  headers[0].sh_type == headers[1].sh_type &&
                  (!headers[0].sh_size || headers[0].sh_type == SHT_NOBITS ||
                   (data[0] && data[1] &&
                    memcmp(data[0]->d_buf, data[1]->d_buf, headers[0].sh_size) == 0));
    }
    elf_end(files[0]);
    elf_end(files[1]);
    return is_same;
}

static void note(struct linked *self, const char *what, const char *value) {
    *(const char **)map_get(&self->facts, what) = value;
}

/* Where the loader fills a pointer in, its value is in the relocation. */
static uint64_t pointer_at(Elf *elf, const GElf_Shdr *array, const Elf_Data *data, uint64_t offset,
                           const struct map *relocated) {
    uint64_t address = array->sh_addr + offset;
    const uint64_t *known = map_find_bytes(relocated, &address, sizeof address);
    uint64_t value = 0;
    memcpy(&value, (const char *)data->d_buf + offset, gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT));
    return known ? *known : value;
}

static void read_initialisers(struct linked *self, Elf_Scn *section, const GElf_Shdr *array,
                              const elf_symbol_list *symbols) {
    struct map relocated = MAP_OF(uint64_t);
    GElf_Shdr header;
    const char *name;
    for (Elf_Scn *at = NULL; (at = next_loaded(self->elf, at, &header, &name));) {
        Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(at, NULL) : NULL;
        GElf_Rela entry;
        for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
            if (entry.r_offset - array->sh_addr < array->sh_size)
                *(uint64_t *)map_get_bytes(&relocated, &entry.r_offset, sizeof entry.r_offset) =
                    (uint64_t)entry.r_addend;
        }
    }
    struct map functions = MAP_OF(const char *);
    VECTOR_FOR_EACH (symbol, symbols) {
        if (GELF_ST_TYPE(symbol->entry.st_info) == STT_FUNC && symbol->section)
            *(const char **)map_get_bytes(&functions, &symbol->entry.st_value, sizeof(uint64_t)) =
                symbol->name;
    }
    const Elf_Data *data = elf_rawdata(section, NULL);
    size_t size = gelf_fsize(self->elf, ELF_T_ADDR, 1, EV_CURRENT);
    for (uint64_t offset = 0; data && offset + size <= data->d_size; offset += size) {
        uint64_t address = pointer_at(self->elf, array, data, offset, &relocated);
        const char **function = map_find_bytes(&functions, &address, sizeof address);
        if (function)
            VECTOR_PUSH(&self->initialisers, arena_copy(self->arena, *function));
    }
    map_free(&functions);
    map_free(&relocated);
}

static void read_needs(struct linked *self, Elf_Scn *section, const GElf_Shdr *header) {
    Elf_Data *data = elf_getdata(section, NULL);
    const char *needs = "";
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        const char *name = entry.d_tag == DT_NEEDED
                               ? elf_strptr(self->elf, header->sh_link, entry.d_un.d_val)
                               : NULL;
        if (name && !MATCHES(name, "ld-*", "ld64.*"))
            needs = say(self->arena, "%s%s%s", needs, needs[0] ? ", " : "", name);
    }
    note(self, "the libraries that it loads", needs);
}

static void read_symbols(struct linked *self, const elf_symbol_list *symbols, bool is_program) {
    VECTOR_FOR_EACH (symbol, symbols) {
        if (symbol->section && symbol->entry.st_size &&
            GELF_ST_BIND(symbol->entry.st_info) != STB_LOCAL)
            *(uint64_t *)map_get(&self->sizes, symbol->name) = symbol->entry.st_size;
    }
    elf_symbol_list exported =
        is_program ? (elf_symbol_list){0} : elf_symbols_read(self->elf, SHT_DYNSYM);
    VECTOR_FOR_EACH (symbol, &exported) {
        if (symbol->section && symbol->name[0] && !MATCHES(symbol->name, LINKER_SYMBOLS))
            note(self, symbol->name, "exported");
    }
    free(exported.items);
}

static struct linked read_linked(struct arena *arena, const char *path) {
    struct linked self = {elf_symbols_open(path, &(struct stat){0}),
                          arena,
                          MAP_OF(const char *),
                          MAP_OF(uint64_t),
                          {0}};
    GElf_Ehdr file;
    if (!self.elf || !gelf_getehdr(self.elf, &file))
        return self;
    note(&self, "its load address", file.e_type == ET_DYN ? "free" : "fixed");
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(self.elf, i, &segment); i++) {
        if (segment.p_type == PT_GNU_STACK)
            note(&self, "its stack", segment.p_flags & PF_X ? "executable" : "not executable");
    }
    elf_symbol_list symbols = elf_symbols_read(self.elf, SHT_SYMTAB);
    bool is_program = file.e_type == ET_EXEC;
    GElf_Shdr header;
    const char *name;
    for (Elf_Scn *section = NULL; (section = next_loaded(self.elf, section, &header, &name));) {
        is_program |= strcmp(name, ".interp") == 0;
        if (header.sh_size && (name[0] != '.' || MATCHES(name, ".*_array", ".[cd]tors")))
            note(&self, name, say(arena, "%" PRIu64 " bytes", header.sh_size));
        if (header.sh_type == SHT_INIT_ARRAY)
            read_initialisers(&self, section, &header, &symbols);
        if (header.sh_type == SHT_DYNAMIC)
            read_needs(&self, section, &header);
    }
    read_symbols(&self, &symbols, is_program);
    free(symbols.items);
    return self;
}

static void free_linked(struct linked *self) {
    elf_end(self->elf);
    map_free(&self->facts);
    map_free(&self->sizes);
    free(self->initialisers.items);
}

/* Of those that both have, once each. */
static const char *first_out_of_order(const struct linked sides[2]) {
    struct map counts = MAP_OF(unsigned[2]);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (name, &sides[side].initialisers)
            ((unsigned *)map_get(&counts, *name))[side]++;
    }
    word_list common[2] = {0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (name, &sides[side].initialisers) {
            const unsigned *count = map_get(&counts, *name);
            if (count[SIDE_BASE] == 1 && count[SIDE_NEW] == 1)
                VECTOR_PUSH(&common[side], *name);
        }
    }
    const char *first = NULL;
    for (size_t i = 0; i < common[SIDE_BASE].count && i < common[SIDE_NEW].count && !first; i++)
        first = strcmp(common[SIDE_BASE].items[i], common[SIDE_NEW].items[i])
                    ? common[SIDE_NEW].items[i]
                    : NULL;
    free(common[SIDE_BASE].items);
    free(common[SIDE_NEW].items);
    map_free(&counts);
    return first;
}

static void compare_facts(struct examination *examination, const struct step *link,
                          const struct linked sides[2]) {
    struct arena *arena = &examination->experiment->arena;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (item, &sides[side].facts.values) {
            const char *what = map_key(&sides[side].facts, *item);
            const char *own = *(const char **)*item;
            const char **other = map_find(&sides[!side].facts, what);
            if (other ? side == SIDE_NEW && strcmp(own, *other) != 0 : true)
                examination_report(examination, arena_copy(arena, what), link,
                                   other  ? say(arena, "the link makes it %s, from %s", own, *other)
                                   : side ? "the link adds it"
                                          : "the link drops it",
                                   true);
        }
    }
}

static void compare(struct examination *examination, const struct step_pair *links,
                    bool has_same_objects) {
    struct arena *arena = &examination->experiment->arena;
    const struct step *link = links->sides[SIDE_NEW];
    struct linked sides[] = {read_linked(arena, links->sides[SIDE_BASE]->made[LEVEL_REAL]),
                             read_linked(arena, link->made[LEVEL_REAL])};
    const char *first = first_out_of_order(sides);
    if (first)
        examination_report(examination, first, link, "the link runs it at another turn", true);
    if (has_same_objects)
        compare_facts(examination, link, sides);
    for (size_t i = 0; has_same_objects && i < sides[SIDE_NEW].sizes.values.count; i++) {
        const uint64_t *size = sides[SIDE_NEW].sizes.values.items[i];
        const char *name = map_key(&sides[SIDE_NEW].sizes, size);
        const uint64_t *old = map_find(&sides[SIDE_BASE].sizes, name);
        if (old && *old != *size)
            examination_report(examination, arena_copy(arena, name), link,
                               "the link takes another definition of it", true);
    }
    free_linked(&sides[SIDE_BASE]);
    free_linked(&sides[SIDE_NEW]);
}

void linked_compare_order(struct examination *examination, const struct step_pair *links) {
    compare(examination, links, false);
}

void linked_compare_contents(struct examination *examination, const struct step_pair *links) {
    compare(examination, links, true);
}
