#include "companion/function_search.h"

#include "companion/elf_file.h"
#include "companion/search_cache.h"
#include "profile/util/rust_symbols.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_NAMES 160
#define LONGEST_NAME 256
#define AMBIGUOUS UINT32_MAX
/* These end a local symbol that LTO has shared between modules. Any other suffix marks a fragment
 * of a function, or a copy with other parameters. */
#define SHARED_SUFFIX ".llvm."
#define GCC_SHARED_SUFFIX ".lto_priv."

struct search {
    struct elf_symbols symbols;
    const char *const *names;
    size_t count;
    uint32_t indexes[MOST_NAMES]; /* In the symbol table, where 0 is no symbol. */
};

/* NULL unless it is a whole function that this file defines, and its symbol starts so. */
static const char *function_symbol(const struct search *search, size_t index, const char *prefix) {
    const char *name = elf_symbols_function(&search->symbols, index);
    if (!name || strncmp(name, prefix, strlen(prefix)) != 0)
        return NULL;
    const char *suffix = strchr(name, '.');
    if (suffix && strncmp(suffix, SHARED_SUFFIX, strlen(SHARED_SUFFIX)) == 0)
        suffix = strchr(suffix + strlen(SHARED_SUFFIX), '.');
    else if (suffix && strncmp(suffix, GCC_SHARED_SUFFIX, strlen(GCC_SHARED_SUFFIX)) == 0)
        suffix = strchr(suffix + strlen(GCC_SHARED_SUFFIX), '.');
    return suffix ? NULL : name;
}

static bool is_rust_path(const char *name) {
    return strstr(name, "::") != NULL;
}

static bool is_called(const char *symbol, const char *name) {
    if (name[0] == '?')
        return fnmatch(name + 1, symbol, 0) == 0;
    char path[LONGEST_NAME];
    if (is_rust_path(name))
        return rust_symbol_demangle(symbol, path, sizeof path) && strcmp(path, name) == 0;
    size_t size = strcspn(name, "*");
    return strncmp(symbol, name, size) == 0 && (name[size] || !symbol[size] || symbol[size] == '.');
}

static uint32_t last_four_bytes(const char *text, size_t size) {
    uint32_t bytes = 0;
    if (size >= sizeof bytes)
        memcpy(&bytes, text + size - sizeof bytes, sizeof bytes);
    return bytes;
}

/* A Rust symbol ends as its path does, but for a reference `B..._` to the crate that compiled it.
 */
static uint32_t ending_of(const char *symbol) {
    size_t size = strcspn(symbol, ".");
    const char *reference = symbol[size - 1] == '_' ? memrchr(symbol, 'B', size) : NULL;
    return last_four_bytes(symbol, reference ? (size_t)(reference - symbol) : size);
}

static void note_match(struct search *search, size_t which, uint32_t index) {
    bool is_second = search->indexes[which] && search->names[which][0] != '?';
    search->indexes[which] = is_second ? AMBIGUOUS : index;
}

/* What all the wanted symbols start with. */
static void find_common_start(const struct search *search, char start[LONGEST_NAME]) {
    snprintf(start, LONGEST_NAME, "%s", search->names[0]);
    start[strcspn(start, "*?")] = '\0';
    for (size_t i = 1; i < search->count; i++) {
        size_t size = 0;
        while (start[size] && start[size] == search->names[i][size])
            size++;
        start[size] = '\0';
    }
}

/* Whether it has the first plain part of any pattern, which is far quicker to find than a match. */
static bool may_match_pattern(const struct search *search, const char *symbol) {
    const char *tried = "";
    for (size_t i = 0; i < search->count; i++) {
        const char *part = search->names[i] + strspn(search->names[i], "?*");
        size_t size = search->names[i][0] == '?' ? strcspn(part, "*[") : 0;
        if (!size || strncmp(part, tried, size) == 0)
            continue;
        tried = part;
        if (memmem(symbol, strlen(symbol), part, size))
            return true;
    }
    return false;
}

/* A symbol is compared only with the names that end as it does. */
static void scan(struct search *search) {
    bool wants_rust = is_rust_path(search->names[0]);
    char start[LONGEST_NAME] = "_R";
    if (!wants_rust)
        find_common_start(search, start);
    uint32_t endings[MOST_NAMES]; /* 0 for any. */
    for (size_t i = 0; i < search->count; i++)
        endings[i] = strchr(search->names[i], '*')
                         ? 0
                         : last_four_bytes(search->names[i], strlen(search->names[i]));
    for (uint32_t index = 1; index < search->symbols.count; index++) {
        const char *symbol = function_symbol(search, index, start);
        /* Most of rustc's are instances of generic functions. Only a pattern finds one. */
        bool is_instance = symbol && wants_rust && strncmp(symbol, "_RNv", strlen("_RNv")) != 0;
        if (!symbol || (is_instance && !may_match_pattern(search, symbol)))
            continue;
        uint32_t ending =
            wants_rust ? ending_of(symbol) : last_four_bytes(symbol, strcspn(symbol, "."));
        for (size_t i = 0; i < search->count; i++) {
            if ((endings[i] ? ending == endings[i] && !is_instance : is_instance == wants_rust) &&
                is_called(symbol, search->names[i]))
                note_match(search, i, index);
        }
    }
}

static bool recall(struct search *search, const char *path) {
    size_t size;
    uint32_t *indexes = search_cache_recall(path, &size);
    bool is_right = indexes && size == search->count * sizeof *indexes;
    for (size_t i = 0; is_right && i < search->count; i++) {
        uint32_t index = indexes[i];
        const char *symbol =
            index < search->symbols.count ? function_symbol(search, index, "") : NULL;
        is_right = !index || index == AMBIGUOUS || (symbol && is_called(symbol, search->names[i]));
    }
    if (is_right)
        memcpy(search->indexes, indexes, size);
    free(indexes);
    return is_right;
}

const char *function_search(const void *address, const char *const *names,
                            struct function_extent *functions, size_t count, const char *cache) {
    memset(functions, 0, count * sizeof *functions);
    struct elf_file file;
    if (count > MOST_NAMES || !elf_file_open(&file, address))
        return "the library's symbols cannot be read";
    struct search search = {elf_file_symbols(&file, SHT_SYMTAB), names, count, {0}};
    if (search.symbols.count == 0)
        search.symbols = elf_file_symbols(&file, SHT_DYNSYM);
    char path[PATH_MAX];
    bool has_path = search_cache_path(path, cache, file.fd, names, count);
    if (!has_path || !recall(&search, path)) {
        scan(&search);
        if (has_path)
            search_cache_remember(path, search.indexes, count * sizeof *search.indexes);
    }
    for (size_t i = 0; i < count; i++) {
        if (!search.indexes[i] || search.indexes[i] == AMBIGUOUS)
            continue;
        const ElfW(Sym) *symbol = &search.symbols.items[search.indexes[i]];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives the base as an integer
        void *entry = (void *)(file.base + symbol->st_value);
        functions[i] = (struct function_extent){entry, symbol->st_size};
    }
    elf_file_close(&file);
    return NULL;
}
