#include "companion/probing/matches.h"

#include "companion/search_cache.h"
#include "profile/util/bounded_text.h"
#include "profile/util/libiberty.h"
#include "profile/util/rust_symbols.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* The likeness of a match. That of a near name is a share of this. */
#define MATCH 1000
#define LEAST_LIKENESS 300
#define PAIRS 4096

struct hit {
    uint32_t symbol;
    uint16_t glob;
    uint16_t likeness;
};

struct hits {
    struct hit *items;
    size_t count;
};

static bool demangle_into(const char *symbol, int options, struct bounded_text *output) {
    return !setjmp(output->too_long)
               ? cplus_demangle_v3_callback(symbol, options, bounded_text_append, output)
               : false;
}

static void demangle(const char *symbol, int options, char name[LONGEST_PROBE_NAME]) {
    struct bounded_text output = {.room = LONGEST_PROBE_NAME};
    output.end = name;
    if (rust_symbol_length(symbol) ? !rust_symbol_demangle(symbol, name, LONGEST_PROBE_NAME)
                                   : !demangle_into(symbol, options, &output))
        snprintf(name, LONGEST_PROBE_NAME, "%s", symbol);
}

void matches_name(const char *symbol, char name[LONGEST_PROBE_NAME]) {
    demangle(symbol, DMGL_PARAMS | DMGL_RET_DROP, name);
}

/* Any other suffix marks a fragment, which is jumped to and not called. */
static bool is_called(const char *symbol) {
    static const char *const copies[] = {".llvm.",     ".isra.",   ".part.",       ".constprop.",
                                         ".lto_priv.", ".__uniq.", ".specialized."};
    for (const char *dot = strchr(symbol + rust_symbol_length(symbol), '.'); dot;
         dot = strchr(dot + 1, '.')) {
        bool is_copy = dot[1] >= '0' && dot[1] <= '9';
        for (size_t i = 0; i < sizeof copies / sizeof *copies; i++)
            is_copy |= strncmp(dot, copies[i], strlen(copies[i])) == 0;
        if (!is_copy)
            return false;
    }
    return true;
}

/* Two neighbouring letters, in either case. */
static size_t pair_at(const char *text) {
    return (size_t)((text[0] | ' ') & 0x3f) << 6 | ((text[1] | ' ') & 0x3f);
}

/* The share of a glob's pairs of letters that the name has, less a little for its other letters. */
static uint16_t likeness_of(const char *glob, const uint64_t name_pairs[PAIRS / 64], size_t size) {
    size_t all = 0;
    size_t shared = 0;
    for (; glob[0] && glob[1]; glob++) {
        if (glob[0] == '*' || glob[1] == '*')
            continue;
        all++;
        shared += name_pairs[pair_at(glob) / 64] >> pair_at(glob) % 64 & 1;
    }
    return (uint16_t)((MATCH - 1) * 4 * shared / (3 * all + (size > all ? size : all) + 1));
}

static bool push(struct hits *hits, struct hit hit) {
    bool is_full = (hits->count & (hits->count - 1)) == 0;
    struct hit *items =
        is_full ? realloc(hits->items, (2 * hits->count + 1) * sizeof *items) : hits->items;
    if (!items)
        return false;
    hits->items = items;
    items[hits->count++] = hit;
    return true;
}

static void offer_near(struct hit nearest[NEAR_NAMES], struct hit hit) {
    for (size_t i = 0; i < NEAR_NAMES && hit.likeness >= LEAST_LIKENESS; i++) {
        struct hit other = nearest[i];
        if (hit.likeness > other.likeness) {
            nearest[i] = hit;
            hit = other;
        }
    }
}

/* A glob may stand for the name with its parameters or without them, or for the symbol. */
static bool scan(const struct elf_symbols *symbols, const struct globs *globs, struct hits *hits) {
    struct hit nearest[MOST_GLOBS][NEAR_NAMES] = {0};
    bool is_whole = true;
    for (uint32_t index = 1; index < symbols->count; index++) {
        const char *symbol = elf_symbols_function(symbols, index);
        if (!symbol || !is_called(symbol))
            continue;
        char bare[LONGEST_PROBE_NAME];
        char name[LONGEST_PROBE_NAME];
        demangle(symbol, 0, bare);
        matches_name(symbol, name);
        uint64_t pairs[PAIRS / 64] = {0};
        size_t size = 0;
        for (; bare[size] && bare[size + 1]; size++)
            pairs[pair_at(bare + size) / 64] |= (uint64_t)1 << pair_at(bare + size) % 64;
        for (uint16_t i = 0; i < (uint16_t)globs->count; i++) {
            const char *glob = globs->texts[i];
            if (fnmatch(glob, bare, 0) == 0 || fnmatch(glob, name, 0) == 0 ||
                strcmp(glob, name) == 0 || strcmp(glob, symbol) == 0)
                is_whole &= push(hits, (struct hit){index, i, MATCH});
            else
                offer_near(nearest[i], (struct hit){index, i, likeness_of(glob, pairs, size)});
        }
    }
    for (size_t i = 0; i < globs->count * NEAR_NAMES; i++) {
        if (nearest[i / NEAR_NAMES][i % NEAR_NAMES].symbol)
            is_whole &= push(hits, nearest[i / NEAR_NAMES][i % NEAR_NAMES]);
    }
    return is_whole;
}

static void keep_near(struct near_name near[NEAR_NAMES], const char *symbol, unsigned likeness) {
    char name[LONGEST_PROBE_NAME];
    demangle(symbol, 0, name);
    struct near_name offered = {strdup(name), likeness};
    for (size_t i = 0; i < NEAR_NAMES && offered.name; i++) {
        struct near_name other = near[i];
        if (other.name && strcmp(other.name, offered.name) == 0)
            break;
        if (offered.likeness > other.likeness) {
            near[i] = offered;
            offered = other;
        }
    }
    free(offered.name);
}

/* Demangling a compiler's symbols takes as long as a small compile. */
static struct hits recall_or_scan(const struct elf_file *file, const struct elf_symbols *symbols,
                                  const struct globs *globs, const char *cache) {
    const char *key[MOST_GLOBS + 1] = {PROBER_SYMBOL};
    memcpy(key + 1, globs->texts, globs->count * sizeof *key);
    char path[PATH_MAX];
    bool has_path = search_cache_path(path, cache, file->fd, key, globs->count + 1);
    size_t size = 0;
    struct hits hits = {has_path ? search_cache_recall(path, &size) : NULL, 0};
    if (hits.items)
        hits.count = size / sizeof *hits.items;
    else if (scan(symbols, globs, &hits) && has_path)
        search_cache_remember(path, hits.items, hits.count * sizeof *hits.items);
    return hits;
}

void matches_find(const void *address, struct globs *globs, const char *cache,
                  void (*visit)(const struct match *match)) {
    struct elf_file file;
    if (!elf_file_open(&file, address))
        return;
    if (!elf_file_symbols(&file, SHT_SYMTAB).count)
        elf_file_use_debug_file(&file);
    struct elf_symbols symbols = elf_file_symbols(&file, SHT_SYMTAB);
    symbols = symbols.count ? symbols : elf_file_symbols(&file, SHT_DYNSYM);
    struct hits hits = recall_or_scan(&file, &symbols, globs, cache);
    for (size_t i = 0; i < hits.count; i++) {
        struct hit hit = hits.items[i];
        const char *symbol =
            hit.symbol < symbols.count ? elf_symbols_function(&symbols, hit.symbol) : NULL;
        if (!symbol || !is_called(symbol) || hit.glob >= globs->count)
            continue;
        const ElfW(Sym) *place = &symbols.items[hit.symbol];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives the base as an integer
        void *entry = (void *)(file.base + place->st_value);
        if (hit.likeness == MATCH)
            visit(&(struct match){hit.glob, symbol, {entry, place->st_size}});
        else
            keep_near(globs->near[hit.glob], symbol, hit.likeness);
    }
    free(hits.items);
    elf_file_close(&file);
}
