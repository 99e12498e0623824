#include "preload/exports.h"

#include "preload/symbols.h"

#include <link.h>

#define SUPERSEDED_BIT 0x8000

struct search {
    const char *name;
    enum export_version version;
    bool has_passed_ours;
    void *function;
};

struct tables {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Versym) * versions; /* May be NULL. */
};

static bool is_wanted(const struct tables *tables, uint32_t index, const struct search *search) {
    const ElfW(Sym) *symbol = &tables->symbols[index];
    bool is_superseded = tables->versions && tables->versions[index] & SUPERSEDED_BIT;
    return symbol->st_shndx != SHN_UNDEF &&
           is_superseded == (search->version == EXPORT_SUPERSEDED) &&
           strcmp(tables->names + symbol->st_name, search->name) == 0;
}

/* These two return the symbol's index, or 0. */
static uint32_t find_by_gnu_hash(const uint32_t *table, const struct tables *tables,
                                 const struct search *search) {
    uint32_t hash = 5381;
    for (const char *at = search->name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    uint32_t bucket_count = table[0];
    uint32_t first_index = table[1];
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t link = buckets[bucket_count + index - first_index];
        if ((link | 1) == (hash | 1) && is_wanted(tables, index, search))
            return index;
        if (link & 1)
            break;
    }
    return 0;
}

static uint32_t find_by_scan(uint32_t count, const struct tables *tables,
                             const struct search *search) {
    while (count > 0 && !is_wanted(tables, --count, search))
        continue;
    return count;
}

static bool look_in(const struct loaded_file *file, void *context) {
    struct search *search = context;
    bool is_next = search->has_passed_ours;
    search->has_passed_ours |= symbols_file_holds(file, look_in);
    /* `ccprof record` opens this library after libc. */
    if (!is_next && !symbols_is_libc(file))
        return false;
    struct tables tables = {symbols_table(file, DT_SYMTAB), symbols_table(file, DT_STRTAB),
                            symbols_table(file, DT_VERSYM)};
    const uint32_t *gnu_hash = symbols_table(file, DT_GNU_HASH);
    const uint32_t *old_hash = gnu_hash ? NULL : symbols_table(file, DT_HASH);
    uint32_t index = !tables.symbols || !tables.names ? 0
                     : gnu_hash                       ? find_by_gnu_hash(gnu_hash, &tables, search)
                     : old_hash                       ? find_by_scan(old_hash[1], &tables, search)
                                                      : 0;
    if (index == 0)
        return false;
    const ElfW(Sym) *symbol = &tables.symbols[index];
    search->function = (void *)(file->base + symbol->st_value); // NOLINT(performance-no-int-to-ptr)
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        search->function = ((void *(*)(void))search->function)();
    return true;
}

void *exports_find_next(const char *name, enum export_version version) {
    struct search search = {.name = name, .version = version};
    symbols_search(look_in, &search, &(struct loaded_file){0});
    return search.function;
}
