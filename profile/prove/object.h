/* An object file as a linker sees it: pieces of code and data that refer to each other. Debug
 * information is no part of it. */
#ifndef CCPROF_PROVE_OBJECT_H
#define CCPROF_PROVE_OBJECT_H

#include "profile/replay/plan.h"
#include "profile/util/elf_symbols.h"

/* It stands for an unwinding table's entry, or another section that goes with a piece. */
#define REFERENCE_ATTACHED UINT32_MAX

struct object_symbol {
    const char *name;
    struct object *object;
    size_t section;
    uint64_t value;
    uint64_t size;
    uint8_t type;
    uint8_t visibility;
    bool is_global;
    bool is_defined;
    bool is_weak;
    bool is_in_group; /* Other objects may have a copy, as of an inline function. */
};

struct reference {
    uint64_t offset;
    uint32_t type;
    int64_t addend;
    const struct object_symbol *global; /* One of these two is NULL. */
    struct atom *atom;
};

typedef VECTOR(struct reference) reference_list;

/* A section; or one constant of a section that the linker may take apart. */
struct atom {
    struct object *object;
    size_t section;
    const char *section_name;
    const char *chosen_section; /* Its name, if the source chose that; or empty. */
    const char *name;           /* Of a function or a variable in it, or NULL. */
    const char *group;          /* The name by which the linker drops its copies, or NULL. */
    uint64_t start;
    uint64_t size;
    const unsigned char *bytes; /* NULL if they are all zero. */
    uint64_t flags;
    uint64_t alignment;
    bool is_variable; /* The program may write to it, so it matters who shares it. */
    bool has_references;
    reference_list references; /* Read them with atom_references. */
};

struct object {
    const struct step *step; /* NULL unless the build makes it. */
    const char *path;
    VECTOR(struct object_symbol) symbols;
    struct map globals;
    VECTOR(struct atom *)
    roots; /* What is kept though nothing refers to it, such as initialisers. */

    Elf *elf;
    GElf_Half machine;
    bool splits_constants;
    VECTOR(struct object_section) sections;
    struct map atoms;
};

#define FOR_EACH_GLOBAL(symbol, object)                                        \
    for (const struct object_symbol *symbol = (object)->symbols.items;         \
         symbol < (object)->symbols.items + (object)->symbols.count; symbol++) \
        if (symbol->is_global)

/* NULL unless it is an ELF object with machine code. With `splits_constants`, it must have been
 * compiled with no optimiser, and with its labels kept. */
struct object *object_open(const char *path, const struct step *step, bool splits_constants);
void object_close(struct object *object);

/* Its global symbol of that name, defined or not; or NULL. */
const struct object_symbol *object_find(const struct object *object, const char *name);
const struct object_symbol *object_definition(const struct object *object, const char *name);

/* The atom that holds a definition, which is NULL for a common or an absolute one. */
struct atom *object_atom_of(const struct object_symbol *symbol);

/* In the order of their offsets. */
const reference_list *atom_references(struct atom *atom);

/* The function or variable at that offset, or NULL. */
const char *atom_name_at(const struct atom *atom, uint64_t offset);

#endif
