#include "hooks/rustc/objects.h"

#include <elf.h>

struct object {
    struct text bytes;
    const Elf64_Shdr *sections;
    size_t count;
    size_t next;
};

static bool holds(struct text bytes, uint64_t offset, uint64_t size) {
    return offset <= bytes.size && size <= bytes.size - offset;
}

/* It has no sections unless all lie in the file. */
static struct object open_object(struct text bytes) {
    const Elf64_Ehdr *header = (const void *)bytes.data;
    if (!holds(bytes, 0, sizeof *header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_shoff % _Alignof(Elf64_Shdr) ||
        !holds(bytes, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return (struct object){0};
    struct object object = {bytes, (const void *)(bytes.data + header->e_shoff), header->e_shnum,
                            0};
    for (const Elf64_Shdr *at = object.sections; at < object.sections + object.count; at++) {
        if (at->sh_type != SHT_NOBITS && !holds(bytes, at->sh_offset, at->sh_size))
            return (struct object){0};
    }
    return object;
}

/* What the program loads, the relocations of that, and the names that those lead to. */
static bool is_code(const struct object *object, const Elf64_Shdr *section) {
    bool relocates = section->sh_type == SHT_RELA || section->sh_type == SHT_REL;
    if (relocates && section->sh_info < object->count)
        section = &object->sections[section->sh_info];
    return section->sh_flags & SHF_ALLOC || section->sh_type == SHT_STRTAB;
}

static const Elf64_Shdr *next_code(struct object *object) {
    while (object->next < object->count) {
        const Elf64_Shdr *section = &object->sections[object->next++];
        if (is_code(object, section))
            return section;
    }
    return NULL;
}

bool rustc_objects_have_same_code(struct text old, struct text new) {
    struct object objects[] = {open_object(old), open_object(new)};
    for (;;) {
        const Elf64_Shdr *a = next_code(&objects[0]);
        const Elf64_Shdr *b = next_code(&objects[1]);
        if (!a || !b)
            return !a && !b && objects[0].count && objects[1].count;
        if (a->sh_type != b->sh_type || a->sh_size != b->sh_size ||
            (a->sh_type != SHT_NOBITS &&
             memcmp(old.data + a->sh_offset, new.data + b->sh_offset, a->sh_size) != 0))
            return false;
    }
}
