#include "profile/analyse/functions.h"

#include "profile/tools/languages.h"
#include "profile/util/demangle.h"
#include "profile/util/rust_symbols.h"

/* Without what LTO adds as it shares a function between modules. */
static size_t key_size(const char *symbol) {
    size_t size = rust_symbol_length(symbol);
    const char *suffix = size ? NULL : strstr(symbol, ".llvm.");
    return size ? size : suffix ? (size_t)(suffix - symbol) : strlen(symbol);
}

struct symbol *functions_find(const struct names *names, const char *symbol) {
    return map_find_bytes(&names->symbols, symbol, key_size(symbol));
}

static struct symbol *symbol_of(struct names *names, const struct language *language,
                                const char *text) {
    struct symbol *symbol = map_get_bytes(&names->symbols, text, key_size(text));
    if (symbol->function)
        return symbol;
    AUTO_FREE char *name = demangle(map_key(&names->symbols, symbol));
    struct name *function = symbol->function = names_get(names, COST_FUNCTION, name);
    if (function->set == function) {
        AUTO_FREE char *set = language->set_of(name);
        function->set = names_get(names, COST_FUNCTION_SET, set);
        function->is_library = function->set->is_library = language_is_library(language, set);
    }
    return symbol;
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
    for (size_t i = 0; i < count; i++)
        has_sizes |= first[i].first_ir_instructions > 0;
    for (size_t i = 0; i < count; i++) {
        const struct unit_function *record = &first[i];
        struct symbol *symbol = symbol_of(names, language, record->name);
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
