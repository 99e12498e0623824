#include "profile/prove/object.h"

#define USUAL_SECTIONS                                                                      \
    ".text", ".text.*", ".rodata", ".rodata.*", ".data", ".data.*", ".bss", ".bss.*",       \
        ".t[db][as][ts]*", ".[ls]data*", ".[ls]bss*", ".[ls]rodata*", ".gcc_except_table*", \
        ".eh_frame", ".sframe", ".ARM.extab*", ".toc", ".got2"
/* Where GCC keeps unnamed constants together, whatever it is told. */
#define MIXED_SECTIONS \
    ".rodata", ".data", ".data.rel", ".data.rel.local", ".data.rel.ro", ".data.rel.ro.local"
/* x86 counts from the end of an instruction, which is 4 to 8 bytes past the field. */
#define FIELD_SIZE 4
#define LONGEST_TAIL 4
#define FRAME_HEADER_SIZE 8

struct attachment {
    size_t section;
    uint64_t start;
    uint64_t size;
    uint64_t target; /* The offset of what it describes. */
};

struct object_section {
    const char *name;
    GElf_Shdr header;
    const unsigned char *bytes;
    Elf_Scn *relocations;
    bool has_addends;
    VECTOR(GElf_Rela) sorted;
    VECTOR(uint64_t) labels;
    VECTOR(struct attachment) attachments;
    const char *symbol;
    const char *group;
    bool is_named_for_symbol;
};

static bool is_real_name(const struct object_symbol *symbol) {
    return (symbol->type == STT_FUNC || symbol->type == STT_OBJECT || symbol->type == STT_TLS) &&
           symbol->name[0] != '.';
}

static int lowest_offset_first(const void *left, const void *right) {
    const GElf_Rela *a = left;
    const GElf_Rela *b = right;
    return a->r_offset != b->r_offset ? COMPARE(a->r_offset, b->r_offset)
                                      : COMPARE(GELF_R_TYPE(a->r_info), GELF_R_TYPE(b->r_info));
}

static int lowest_first(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Returns the index of the first from that offset on. */
static size_t find_relocation(struct object_section *section, uint64_t offset) {
    Elf_Data *data = section->relocations && !section->sorted.count
                         ? elf_getdata(section->relocations, NULL)
                         : NULL;
    GElf_Rela entry = {0};
    for (int i = 0;
         data && (section->has_addends ? gelf_getrela(data, i, &entry) != NULL
                                       : gelf_getrel(data, i, (GElf_Rel *)&entry) != NULL);
         i++)
        VECTOR_PUSH(&section->sorted, entry);
    if (data)
        VECTOR_SORT(&section->sorted, lowest_offset_first);
    size_t first = 0;
    for (size_t end = section->sorted.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (section->sorted.items[middle].r_offset < offset)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static struct atom *atom_for(struct object *object, size_t index, uint64_t start, uint64_t size) {
    const struct object_section *section = &object->sections.items[index];
    struct atom *atom =
        map_get_bytes(&object->atoms, (uint64_t[]){index, start, size}, 3 * sizeof(uint64_t));
    if (atom->object)
        return atom;
    bool is_whole = size == section->header.sh_size && !(section->header.sh_flags & SHF_MERGE) &&
                    !section->labels.count;
    uint64_t flags = section->header.sh_flags & (SHF_WRITE | SHF_EXECINSTR | SHF_TLS);
    bool is_chosen = !MATCHES(section->name, USUAL_SECTIONS) ||
                     (is_whole && section->symbol && !section->is_named_for_symbol);
    *atom = (struct atom){object,
                          index,
                          section->name,
                          is_chosen ? section->name : "",
                          is_whole ? section->symbol : NULL,
                          section->group,
                          start,
                          size,
                          section->bytes ? section->bytes + start : NULL,
                          flags,
                          is_whole ? section->header.sh_addralign : 0,
                          flags & SHF_WRITE && section->symbol &&
                              !MATCHES(section->name, ".data.rel.ro*", "*.DW.*"),
                          .has_references = false};
    return atom;
}

/* Padding depends on what comes next, and no code reads it. */
static struct atom *unpadded_atom(struct object *object, size_t index, uint64_t start,
                                  uint64_t end) {
    struct object_section *section = &object->sections.items[index];
    size_t after = find_relocation(section, end);
    uint64_t least = after && section->sorted.items[after - 1].r_offset >= start
                         ? section->sorted.items[after - 1].r_offset + 1
                         : start;
    while (section->bytes && end > least && !section->bytes[end - 1])
        end--;
    return atom_for(object, index, start, end - start);
}

static uint64_t merged_size(const struct object_section *section, uint64_t start) {
    uint64_t unit = section->header.sh_entsize;
    uint64_t end = start;
    for (bool is_last = false; !is_last && end + unit <= section->header.sh_size; end += unit) {
        is_last = true;
        for (uint64_t i = 0; section->header.sh_flags & SHF_STRINGS && i < unit; i++)
            is_last &= !section->bytes[end + i];
    }
    return end - start;
}

static bool is_merged(const struct object *object, const struct object_section *section) {
    return section->header.sh_flags & SHF_MERGE && section->header.sh_entsize && section->bytes &&
           object->machine != EM_386 && object->machine != EM_ARM;
}

static struct atom *atom_at(struct object *object, size_t index, uint64_t offset) {
    const struct object_section *section = &object->sections.items[index];
    uint64_t size = section->header.sh_size;
    if (offset < size && is_merged(object, section)) {
        uint64_t start = offset - offset % section->header.sh_entsize;
        return atom_for(object, index, start, merged_size(section, start));
    }
    size_t after = 0;
    for (size_t end = offset < size ? section->labels.count : 0; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (section->labels.items[middle] <= offset)
            after = middle + 1;
        else
            end = middle;
    }
    return after
               ? unpadded_atom(object, index, section->labels.items[after - 1],
                               after < section->labels.count ? section->labels.items[after] : size)
               : atom_for(object, index, 0, size);
}

struct atom *object_atom_of(const struct object_symbol *symbol) {
    return symbol->section ? atom_at(symbol->object, symbol->section, symbol->value) : NULL;
}

static void add_reference(struct atom *atom, const GElf_Rela *entry) {
    struct object *object = atom->object;
    size_t index = GELF_R_SYM(entry->r_info);
    const struct object_symbol *symbol =
        &object->symbols.items[index < object->symbols.count ? index : 0];
    uint32_t type = (uint32_t)GELF_R_TYPE(entry->r_info);
    bool is_x86 = object->machine == EM_X86_64;
    /* They differ only for a symbol of another module, for which no compiler uses the second. */
    type = is_x86 && type == R_X86_64_PLT32 ? R_X86_64_PC32 : type;
    struct reference reference = {entry->r_offset - atom->start, type, entry->r_addend, NULL, NULL};
    if (symbol->is_global || !symbol->section) {
        reference.global = symbol;
        VECTOR_PUSH(&atom->references, reference);
        return;
    }
    const struct object_section *section = &object->sections.items[symbol->section];
    bool is_from_code =
        is_x86 && type == R_X86_64_PC32 && atom->flags & SHF_EXECINSTR && section->labels.count;
    uint64_t target =
        symbol->value + (symbol->type != STT_SECTION
                             ? 0
                             : (uint64_t)entry->r_addend + (is_from_code ? FIELD_SIZE : 0));
    reference.atom = atom_at(object, symbol->section, target);
    reference.addend += (int64_t)(symbol->value - reference.atom->start);
    VECTOR_PUSH(&atom->references, reference);
    if (is_from_code && symbol->type == STT_SECTION && target != reference.atom->start &&
        target + LONGEST_TAIL < section->header.sh_size) {
        reference.atom = atom_at(object, symbol->section, target + LONGEST_TAIL);
        VECTOR_PUSH(&atom->references, reference);
    }
}

const reference_list *atom_references(struct atom *atom) {
    struct object_section *section = &atom->object->sections.items[atom->section];
    if (atom->has_references)
        return &atom->references;
    atom->has_references = true;
    for (size_t i = find_relocation(section, atom->start);
         i < section->sorted.count &&
         section->sorted.items[i].r_offset < atom->start + (atom->size ? atom->size : 1);
         i++)
        add_reference(atom, &section->sorted.items[i]);
    VECTOR_FOR_EACH (part, &section->attachments)
        VECTOR_PUSH(&atom->references,
                    (struct reference){part->target, REFERENCE_ATTACHED, 0, NULL,
                                       unpadded_atom(atom->object, part->section, part->start,
                                                     part->start + part->size)});
    return &atom->references;
}

const char *atom_name_at(const struct atom *atom, uint64_t offset) {
    VECTOR_FOR_EACH (symbol, &atom->object->symbols) {
        if (symbol->section == atom->section && is_real_name(symbol) &&
            atom->start + offset - symbol->value < symbol->size)
            return symbol->name;
    }
    return atom->name;
}

static uint32_t word_at(const struct object_section *section, uint64_t offset) {
    uint32_t word = 0;
    if (section->bytes && offset + sizeof word <= section->header.sh_size)
        memcpy(&word, section->bytes + offset, sizeof word);
    return word;
}

/* An entry has its length, how far back its common part is, and then its function's address. */
static bool attach_frames(struct object *object, size_t index) {
    struct object_section *frames = &object->sections.items[index];
    for (uint64_t at = 0, length; (length = word_at(frames, at)); at += sizeof(uint32_t) + length) {
        uint64_t back = word_at(frames, at + sizeof(uint32_t));
        if (length < sizeof(uint32_t) || at + sizeof(uint32_t) + length > frames->header.sh_size ||
            back > at + sizeof(uint32_t))
            return false;
        size_t first = find_relocation(frames, at + FRAME_HEADER_SIZE);
        if (!back || first == frames->sorted.count ||
            GELF_R_SYM(frames->sorted.items[first].r_info) >= object->symbols.count)
            continue;
        const struct object_symbol *function =
            &object->symbols.items[GELF_R_SYM(frames->sorted.items[first].r_info)];
        uint64_t target = function->value + (uint64_t)frames->sorted.items[first].r_addend;
        uint64_t starts[] = {at, at + sizeof(uint32_t) - back};
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            VECTOR_PUSH(&object->sections.items[function->section].attachments,
                        (struct attachment){index, starts[i] + FRAME_HEADER_SIZE,
                                            word_at(frames, starts[i]) - sizeof(uint32_t), target});
    }
    return true;
}

static bool read_sections(struct object *object) {
    VECTOR_PUSH(&object->sections, (struct object_section){.name = ""});
    struct object_section section = {0};
    for (Elf_Scn *at = NULL;
         (at = elf_symbols_next_section(object->elf, at, &section.header, &section.name));) {
        bool has_bytes = section.header.sh_type == SHT_GROUP ||
                         (section.header.sh_flags & SHF_ALLOC &&
                          section.header.sh_type != SHT_NOBITS && section.header.sh_size);
        Elf_Data *data = has_bytes ? elf_rawdata(at, NULL) : NULL;
        if ((has_bytes && !data) || MATCHES(section.name, ".gnu.lto_*", ".llvm.lto"))
            return false;
        section.bytes = data ? data->d_buf : NULL;
        VECTOR_PUSH(&object->sections, section);
    }
    return true;
}

static void note_symbol(struct object *object, const struct object_symbol *symbol) {
    struct object_section *section = &object->sections.items[symbol->section];
    if (symbol->is_global)
        *(const struct object_symbol **)map_get(&object->globals, symbol->name) = symbol;
    if (object->splits_constants && symbol->type != STT_SECTION &&
        MATCHES(section->name, MIXED_SECTIONS))
        VECTOR_PUSH(&section->labels, symbol->value);
    if (!is_real_name(symbol))
        return;
    AUTO_FREE char *stem = xstrndup(symbol->name, strcspn(symbol->name, "."));
    section->symbol = section->symbol ? section->symbol : symbol->name;
    section->is_named_for_symbol |=
        strstr(section->name + (section->name[0] ? strcspn(section->name + 1, ".") : 0), stem) !=
        NULL;
}

static void read_symbols(struct object *object) {
    elf_symbol_list all = elf_symbols_read(object->elf, SHT_SYMTAB);
    VECTOR_RESERVE(&object->symbols, all.count + 1);
    object->symbols.items[0] = (struct object_symbol){"", object, .section = 0};
    VECTOR_FOR_EACH (each, &all) {
        const GElf_Sym *entry = &each->entry;
        size_t section = each->section < object->sections.count ? each->section : 0;
        int binding = GELF_ST_BIND(entry->st_info);
        VECTOR_PUSH(
            &object->symbols,
            (struct object_symbol){
                each->name, object, section, entry->st_value, entry->st_size,
                GELF_ST_TYPE(entry->st_info), GELF_ST_VISIBILITY(entry->st_other),
                binding != STB_LOCAL, entry->st_shndx != SHN_UNDEF,
                binding == STB_WEAK || binding == STB_GNU_UNIQUE || entry->st_shndx == SHN_COMMON,
                (object->sections.items[section].header.sh_flags & SHF_GROUP) != 0});
        note_symbol(object, &object->symbols.items[object->symbols.count - 1]);
    }
    free(all.items);
}

static void tie_section(struct object *object, size_t index) {
    struct object_section *all = object->sections.items;
    const GElf_Shdr *header = &all[index].header;
    if ((header->sh_type == SHT_RELA || header->sh_type == SHT_REL) &&
        header->sh_info < object->sections.count) {
        all[header->sh_info].relocations = elf_getscn(object->elf, index);
        all[header->sh_info].has_addends = header->sh_type == SHT_RELA;
    }
    for (uint64_t at = sizeof(uint32_t);
         header->sh_type == SHT_GROUP && header->sh_info < object->symbols.count &&
         at < header->sh_size;
         at += sizeof(uint32_t)) {
        if (word_at(&all[index], at) < object->sections.count)
            all[word_at(&all[index], at)].group = object->symbols.items[header->sh_info].name;
    }
    if (header->sh_flags & SHF_ALLOC && header->sh_flags & SHF_LINK_ORDER &&
        header->sh_link < object->sections.count)
        VECTOR_PUSH(&all[header->sh_link].attachments,
                    (struct attachment){index, 0, header->sh_size, 0});
    VECTOR_SORT(&all[index].labels, lowest_first);
}

static bool read_object(struct object *object) {
    GElf_Ehdr header;
    if (!gelf_getehdr(object->elf, &header) || header.e_type != ET_REL ||
        header.e_ident[EI_DATA] != ELFDATA2LSB || !read_sections(object))
        return false;
    object->machine = header.e_machine;
    read_symbols(object);
    for (size_t i = 0; i < object->sections.count; i++)
        tie_section(object, i);
    for (size_t i = 0; i < object->sections.count; i++) {
        const struct object_section *section = &object->sections.items[i];
        uint64_t flags = section->header.sh_flags;
        if (strcmp(section->name, ".eh_frame") == 0 && !attach_frames(object, i))
            return false;
        if (flags & SHF_ALLOC && !(flags & SHF_LINK_ORDER) && section->header.sh_size &&
            !MATCHES(section->name, USUAL_SECTIONS))
            VECTOR_PUSH(&object->roots, atom_for(object, i, 0, section->header.sh_size));
    }
    return true;
}

struct object *object_open(const char *path, const struct step *step, bool splits_constants) {
    struct object *object = xmalloc(sizeof *object);
    *object = (struct object){step,
                              path,
                              .globals = MAP_OF(struct object_symbol *),
                              .elf = elf_symbols_open(path, &(struct stat){0}),
                              .splits_constants = splits_constants,
                              .atoms = MAP_OF(struct atom)};
    if (object->elf && read_object(object))
        return object;
    object_close(object);
    return NULL;
}

void object_close(struct object *object) {
    VECTOR_FOR_EACH (atom, &object->atoms.values)
        free(((struct atom *)*atom)->references.items);
    VECTOR_FOR_EACH (section, &object->sections) {
        free(section->sorted.items);
        free(section->labels.items);
        free(section->attachments.items);
    }
    free(object->sections.items);
    free(object->symbols.items);
    free(object->roots.items);
    map_free(&object->globals);
    map_free(&object->atoms);
    elf_end(object->elf);
    free(object);
}

const struct object_symbol *object_find(const struct object *object, const char *name) {
    const struct object_symbol **symbol = map_find(&object->globals, name);
    return symbol ? *symbol : NULL;
}

const struct object_symbol *object_definition(const struct object *object, const char *name) {
    const struct object_symbol *symbol = object_find(object, name);
    return symbol && symbol->is_defined ? symbol : NULL;
}
