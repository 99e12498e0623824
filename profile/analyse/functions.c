#include "profile/analyse/functions.h"

#include "profile/tools/languages.h"
#include "profile/util/demangle.h"
#include "profile/util/pipeline.h"
#include "profile/util/rust_symbols.h"

#define BATCH 64

/* Without what LTO adds as it shares a function between modules. */
static size_t key_size(const char *symbol) {
    size_t size = rust_symbol_length(symbol);
    const char *suffix = size ? NULL : strstr(symbol, ".llvm.");
    return size ? size : suffix ? (size_t)(suffix - symbol) : strlen(symbol);
}

struct symbol *functions_find(const struct names *names, const char *symbol) {
    return map_find_bytes(&names->symbols, symbol, key_size(symbol));
}

/* Demangling is most of a report's work, so it runs on all cores. */
struct naming {
    struct names *names;
    const struct language *language;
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
        batch->sets[i] = naming->language->set_of(batch->names[i]);
    }
}

static void name_batch(void *context, size_t index, void *item) {
    const struct naming *naming = context;
    struct batch *batch = item;
    for (size_t i = 0; symbol_at(naming, index, i); i++) {
        struct name *function = symbol_at(naming, index, i)->function =
            names_get(naming->names, COST_FUNCTION, batch->names[i]);
        if (function->set == function)
            function->set = names_get(naming->names, COST_FUNCTION_SET, batch->sets[i]);
        if (!function->set->instances)
            function->set->is_library = language_is_library(naming->language, batch->sets[i]);
        function->is_library = function->set->is_library;
        free(batch->names[i]);
        free(batch->sets[i]);
    }
}

static void count_compile(struct symbol *symbol, struct cost *row, const struct language *language,
                          uint32_t size) {
    struct name *function = symbol->function;
    if (!symbol->is_compiled && (language->counts_each_symbol || !function->instances)) {
        function->instances++;
        function->set->instances++;
    }
    symbol->is_compiled = true;
    if (language->counts_each_symbol || !function->scratch_ns)
        row->count = function->scratch_ns = 1;
    if (size > symbol->ir_instructions) {
        function->set->ir_instructions += size - symbol->ir_instructions;
        symbol->ir_instructions = size;
    }
    if (size > function->ir_instructions)
        function->ir_instructions = size;
}

void functions_add_rows(struct names *names, struct cost_table *costs, uint32_t asker) {
    const struct unit_function *first = costs->inside->functions;
    size_t count = costs->inside->function_count;
    const struct language *language = language_of(costs->unit);
    size_t first_row = costs->rows.count;
    bool has_sizes = false;
    struct naming naming = {names, language, names->symbols.values.count};
    AUTO_FREE struct symbol **symbols = xcalloc(count + 1, sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        has_sizes |= first[i].first_ir_instructions > 0;
        symbols[i] = map_get_bytes(&names->symbols, first[i].name, key_size(first[i].name));
    }
    pipeline_run(&(struct pipeline){
        .count = (names->symbols.values.count - naming.first + BATCH - 1) / BATCH,
        .item_size = sizeof(struct batch),
        .read = demangle_batch,
        .fold = name_batch,
        .context = &naming});
    for (size_t i = 0; i < count; i++) {
        const struct unit_function *record = &first[i];
        struct symbol *symbol = symbols[i];
        uint32_t size =
            record->first_ir_instructions ? record->first_ir_instructions : record->ir_instructions;
        /* A later record is of another thread, or of a later step such as LTO. */
        if (symbol->table != names->tables) {
            symbol->table = names->tables;
            symbol->row = (uint32_t)costs->rows.count;
            VECTOR_PUSH(&costs->rows, (struct cost){symbol->function, asker, .first_size = size,
                                                    .is_always_listed = true});
        }
        struct cost *row = &costs->rows.items[symbol->row];
        row->total_ns += OWN_TIME(record);
        row->work += record->work;
        row->last_size += record->ir_instructions;
        if (record->total_ns && (size || !has_sizes))
            count_compile(symbol, row, language, record->ir_instructions);
    }
    for (size_t i = first_row; i < costs->rows.count; i++)
        costs->rows.items[i].what->scratch_ns = 0;
}
