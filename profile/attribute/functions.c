#include "profile/attribute/functions.h"

#include "profile/attribute/symbols.h"
#include "profile/toolchain/compilers.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"
#include "profile/util/pipeline.h"
#include "profile/util/rust_symbols.h"

#include <assert.h>

#define BATCH 64

/* Demangling is most of a report's work, so it runs on all cores. */
struct naming {
    struct names *names;
    const struct compiler *compiler;
    size_t first; /* Of the symbols that have no name yet. */
};

struct batch {
    char *names[BATCH];
    char *sets[BATCH];
};

static struct symbol *symbol_at(const struct naming *naming, size_t batch, size_t i) {
    size_t index = naming->first + batch * BATCH + i;
    return i < BATCH && index < naming->names->symbols.values.count
               ? naming->names->symbols.values.items[index]
               : NULL;
}

static void demangle_batch(void *context, size_t index, void *item) {
    const struct naming *naming = context;
    struct batch *batch = item;
    for (size_t i = 0; symbol_at(naming, index, i); i++) {
        batch->names[i] = demangle(map_key(&naming->names->symbols, symbol_at(naming, index, i)));
        batch->sets[i] = naming->compiler->set_of(batch->names[i]);
    }
}

static struct name *set_called(const struct naming *naming, const char *text) {
    struct name *set = names_get(naming->names, COST_FUNCTION_SET, text);
    if (!set->instances && !set->file)
        set->is_library = names_is_library_set(naming->names, naming->compiler, text);
    return set;
}

static void name_batch(void *context, size_t index, void *item) {
    const struct naming *naming = context;
    struct batch *batch = item;
    for (size_t i = 0; symbol_at(naming, index, i); i++) {
        struct name *function = symbol_at(naming, index, i)->function =
            names_get(naming->names, COST_FUNCTION, batch->names[i]);
        function->set = set_called(naming, batch->sets[i]);
        function->is_library = function->file ? function->is_library : function->set->is_library;
        free(batch->names[i]);
        free(batch->sets[i]);
    }
}

/* `counted` has the functions that the unit has counted so far. */
static void count_compile(struct symbol *symbol, struct cost *row, const struct compiler *compiler,
                          uint32_t size, struct map *counted) {
    struct name *function = symbol->function;
    if (!symbol->is_compiled && (compiler->counts_each_symbol || !function->instances)) {
        function->instances++;
        function->set->instances++;
    }
    symbol->is_compiled = true;
    bool *is_counted = map_get_bytes(counted, &function->index, sizeof function->index);
    if (compiler->counts_each_symbol || !*is_counted)
        row->count = *is_counted = true;
    if (size > symbol->ir_instructions) {
        function->set->ir_instructions += size - symbol->ir_instructions;
        symbol->ir_instructions = size;
    }
    if (size > function->ir_instructions)
        function->ir_instructions = size;
}

uint32_t functions_row(const struct map *rows, const char *symbol) {
    const uint32_t *row = map_find_bytes(rows, symbol, symbols_key_size(symbol));
    return row ? *row : 0;
}

/* The optimiser inlines all of a unit's initialisers into one function. If one is most of them, it
 * is that one's. */
static const struct definition *main_initialiser(const struct places *places) {
    const struct unit *inside = places->costs->inside;
    const struct definition *largest = NULL;
    uint64_t sizes[2] = {0}; /* Its, and all. */
    for (size_t i = 0; places->definitions.values.count && i < inside->function_count; i++) {
        const struct unit_function *record = &inside->functions[i];
        const struct definition *definition = map_find(&places->definitions, record->name);
        if (!definition || !definition->place->name[0])
            continue;
        sizes[1] += record->first_ir_instructions;
        largest = record->first_ir_instructions > sizes[0] ? definition : largest;
        sizes[0] = largest == definition ? record->first_ir_instructions : sizes[0];
    }
    return sizes[0] > sizes[1] / 4 * 3 ? largest : NULL;
}

/* Symbols of one outline are of one set, so only the first is demangled. */
static uint32_t find_stand_in(const struct naming *naming, const char *symbol) {
    struct names *names = naming->names;
    AUTO_FREE char *key = xstrndup(symbol, symbols_key_size(symbol));
    uint64_t outline = demangle_outline(key);
    uint32_t *known =
        outline ? map_get_bytes(&names->outlines, &outline, sizeof outline) : &(uint32_t){0};
    if (!*known) {
        AUTO_FREE char *text = demangle(key);
        AUTO_FREE char *set = naming->compiler->set_of(text);
        *known = names_stand_in_for(names, COST_FUNCTION, set_called(naming, set));
    }
    return *known;
}

static void count_hashed(struct names *names, struct cost *row, uint32_t size) {
    struct name *set = row->what->set;
    bool is_first = !row->hashed->count && !row->count;
    set->instances += is_first;
    names->unlisted[COST_FUNCTION] += is_first;
    row->count = 1;
    if (size > row->hashed->ir_instructions) {
        set->ir_instructions += size - row->hashed->ir_instructions;
        row->hashed->ir_instructions = size;
    }
}

struct defined_symbol {
    struct symbol *symbol;               /* NULL for a hashed name. */
    struct hashed_name *hashed;          /* That it is, or was until now; or NULL. */
    const struct definition *definition; /* May be NULL. */
};

/* A crate's symbols are all kept: their uses of each other say who asked for them. */
static void find_symbol(const struct naming *naming, const char *text, uint64_t ns,
                        struct defined_symbol *found) {
    struct names *names = naming->names;
    size_t size = symbols_key_size(text);
    bool may_be_hashed = names->are_full && !naming->compiler->counts_each_symbol;
    found->symbol = may_be_hashed ? map_find_bytes(&names->symbols, text, size)
                                  : map_get_bytes(&names->symbols, text, size);
    if (found->symbol)
        return;
    struct hashed_name *hashed = hashed_names_get(&names->hashed, COST_FUNCTION, text, size);
    if (names_admit(names, hashed, ns))
        found->symbol = map_get_bytes(&names->symbols, text, size);
    else if (!hashed->stand_in)
        hashed->stand_in = find_stand_in(naming, text);
    found->hashed = hashed->stand_in ? hashed : NULL;
}

static void promote(struct names *names, struct symbol *symbol, const struct hashed_name *hashed) {
    if (!hashed->count)
        return;
    names_promote(names, symbol->function, hashed);
    symbol->is_compiled = true;
    symbol->function->instances = 1;
    symbol->function->ir_instructions = symbol->ir_instructions = hashed->ir_instructions;
}

/* One for each of the inside's functions, which the caller frees. */
static struct defined_symbol *find_symbols(struct places *places) {
    struct names *names = places->names;
    const struct unit *inside = places->costs->inside;
    struct naming naming = {names, unit_compiler(places->costs->unit), names->symbols.values.count};
    struct defined_symbol *found = xcalloc(inside->function_count + 1, sizeof *found);
    for (size_t i = 0; i < inside->function_count; i++) {
        const char *text = inside->functions[i].name;
        const struct definition *definition = map_find(&places->definitions, text);
        if (definition && strncmp(text, "_GLOBAL__sub_I_", strlen("_GLOBAL__sub_I_")) == 0)
            definition = main_initialiser(places);
        AUTO_FREE char *variable = definition && definition->place->name[0]
                                       ? concat("initialiser of ", definition->place->name, NULL)
                                       : NULL;
        found[i].definition = definition;
        find_symbol(&naming, variable ? variable : text, OWN_TIME(&inside->functions[i]),
                    &found[i]);
    }
    pipeline_run(&(struct pipeline){
        .count = (names->symbols.values.count - naming.first + BATCH - 1) / BATCH,
        .item_size = sizeof(struct batch),
        .read = demangle_batch,
        .fold = name_batch,
        .context = &naming});
    return found;
}

static void locate(struct places *places, struct name *name, const struct unit_place *place) {
    if (!place->file[0] || (name->file && (name->is_library || name->has_many_homes)))
        return;
    const struct name *file = places_file(places, place);
    if (name->file) {
        name->has_many_homes = file != name->file;
        return;
    }
    name->file = file;
    name->line = place->line;
    name->is_library = file->is_library;
}

void functions_add_rows(struct places *places, struct crate_rows *crate, struct map *rows) {
    struct cost_table *costs = places->costs;
    const struct unit_function *first = costs->inside->functions;
    size_t count = costs->inside->function_count;
    AUTO_FREE struct defined_symbol *found = find_symbols(places);
    if (crate)
        crate_rows_find_requesters(crate);
    struct map counted = MAP_OF(bool);
    bool has_sizes = false;
    for (size_t i = 0; i < count; i++)
        has_sizes |= first[i].first_ir_instructions > 0;
    for (size_t i = 0; i < count; i++) {
        const struct unit_function *record = &first[i];
        const struct definition *definition = found[i].definition;
        struct symbol *symbol = found[i].symbol;
        assert(symbol || found[i].hashed);
        struct name *function =
            symbol ? symbol->function : names_stand_in(places->names, found[i].hashed);
        if (symbol && found[i].hashed)
            promote(places->names, symbol, found[i].hashed);
        uint32_t size =
            record->first_ir_instructions ? record->first_ir_instructions : record->ir_instructions;
        /* A later record is of another thread, or of a later step such as LTO. */
        uint32_t *index = map_get_bytes(rows, record->name, symbols_key_size(record->name));
        if (!*index) {
            uint32_t requester =
                crate ? crate_rows_requester_of(crate, symbol)
                      : places_row_of(places, definition ? definition->root : NULL, IN_BACK_END);
            *index = costs_add(costs, (struct cost){function, requester, .first_size = size,
                                                    .is_always_listed = true,
                                                    .hashed = symbol ? NULL : found[i].hashed});
        }
        if (definition) {
            locate(places, function, definition->place);
            locate(places, function->set, definition->place);
        }
        struct cost *row = &costs->rows.items[*index];
        row->total_ns += OWN_TIME(record);
        row->work += record->work;
        row->last_size += record->ir_instructions;
        bool is_compiled = record->total_ns && (size || !has_sizes);
        if (is_compiled && row->hashed)
            count_hashed(places->names, row, record->ir_instructions);
        else if (is_compiled && symbol)
            count_compile(symbol, row, unit_compiler(costs->unit), record->ir_instructions,
                          &counted);
    }
    map_free(&counted);
}
