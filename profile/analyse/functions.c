#include "profile/analyse/functions.h"

#include "profile/util/demangle.h"
#include "profile/util/paths.h"
#include "profile/util/pipeline.h"
#include "profile/util/rust_symbols.h"
#include "profile/util/shorten.h"

#define BATCH 128

struct batch {
    size_t count;
    char *names[BATCH];
    char *sets[BATCH];
};

void functions_init(struct functions *functions) {
    *functions = (struct functions){MAP_OF(struct function_symbol), MAP_OF(struct function_row),
                                    MAP_OF(struct function_set)};
}

void functions_free(struct functions *functions) {
    map_free(&functions->symbols);
    map_free(&functions->rows);
    map_free(&functions->sets);
}

bool functions_is_rust_library(const char *set) {
    return matches_any(set + strspn(set, "<&"), LIST("core::*", "alloc::*", "std::*",
                                                     "hashbrown::*", "? as *", "[[]?] as *"));
}

size_t functions_key_size(const char *symbol) {
    size_t size = rust_symbol_length(symbol);
    const char *suffix = size ? NULL : strstr(symbol, ".llvm.");
    return size ? size : suffix ? (size_t)(suffix - symbol) : strlen(symbol);
}

const struct function_symbol *functions_find(const struct functions *functions,
                                             const char *symbol) {
    return map_find_bytes(&functions->symbols, symbol, functions_key_size(symbol));
}

void functions_add_unit(struct functions *functions, const struct build_unit *summary,
                        const struct unit *unit) {
    bool has_sizes = false;
    for (size_t i = 0; i < unit->function_count; i++)
        has_sizes |= unit->functions[i].first_ir_instructions > 0;
    for (size_t i = 0; i < unit->function_count; i++) {
        const struct unit_function *function = &unit->functions[i];
        /* LLVM asks some analyses about a function that is only declared. */
        if (function->total_ns == 0 ||
            (has_sizes && !function->first_ir_instructions && !function->ir_instructions))
            continue;
        struct function_symbol *symbol =
            map_get_bytes(&functions->symbols, function->name, functions_key_size(function->name));
        symbol->row.name = map_key(&functions->symbols, symbol);
        symbol->is_rust |= unit->crate_kind[0] != 0;
        row_count_unit(&symbol->row, summary);
        symbol->row.total_ns += function->total_ns;
        if (function->ir_instructions > symbol->ir_instructions)
            symbol->ir_instructions = function->ir_instructions;
        if (function->total_ns > symbol->costliest_ns) {
            symbol->costliest_ns = function->total_ns;
            symbol->costliest_unit = summary;
        }
    }
}

static void name_batch(void *context, size_t index, void *item) {
    const struct map *symbols = &((struct functions *)context)->symbols;
    struct batch *batch = item;
    for (size_t i = index * BATCH; i < symbols->values.count && batch->count < BATCH; i++) {
        const struct function_symbol *symbol = symbols->values.items[i];
        batch->names[batch->count] = demangle(symbol->row.name);
        batch->sets[batch->count] =
            (symbol->is_rust ? shorten_to_rust_set : shorten_to_set)(batch->names[batch->count]);
        batch->count++;
    }
}

/* Which units a symbol was in is forgotten, so a sum of symbols has as many as the commonest. */
static void add_symbol(struct row *row, const struct row *symbol) {
    row->total_ns += symbol->total_ns;
    row->self_ns = row->total_ns;
    if (symbol->units > row->units)
        row->units = symbol->units;
}

static void fold_batch(void *context, size_t index, void *item) {
    struct functions *functions = context;
    struct batch *batch = item;
    for (size_t i = 0; i < batch->count; i++) {
        struct function_symbol *symbol = functions->symbols.values.items[index * BATCH + i];
        struct function_row *function = symbol->function =
            row_get(&functions->rows, batch->names[i]);
        bool is_new_instance = !function->set || symbol->is_rust;
        if (!function->set)
            function->set = row_get(&functions->sets, batch->sets[i]);
        struct function_set *set = function->set;
        set->is_rust = symbol->is_rust;
        set->is_generic |= set->row.subject == symbol->row.subject || strstr(set->row.name, "<$>");
        set->row.subject = symbol->row.subject;
        set->instances += is_new_instance;
        set->ir_instructions += symbol->ir_instructions;
        if (symbol->row.total_ns > function->row.total_ns)
            function->costliest_unit = symbol->costliest_unit;
        if (symbol->ir_instructions > function->ir_instructions)
            function->ir_instructions = symbol->ir_instructions;
        add_symbol(&function->row, &symbol->row);
        add_symbol(&set->row, &symbol->row);
        uint64_t compiles =
            is_new_instance ? symbol->row.units : function->row.units - function->row.count;
        set->row.count += compiles;
        function->row.count += compiles;
        if (!set->costliest || function->row.total_ns > set->costliest->row.total_ns)
            set->costliest = function;
        free(batch->names[i]);
        free(batch->sets[i]);
    }
}

void functions_name(struct functions *functions) {
    pipeline_run(&(struct pipeline){.count = (functions->symbols.values.count + BATCH - 1) / BATCH,
                                    .item_size = sizeof(struct batch),
                                    .read = name_batch,
                                    .fold = fold_batch,
                                    .context = functions});
}
