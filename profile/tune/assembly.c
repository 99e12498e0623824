#include "profile/tune/assembly.h"

#include "profile/util/paths.h"

#include <ctype.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* A local symbol stands for its contents, to this depth. Each has a print of its own too. */
#define ROUNDS 3

struct symbol {
    const char *name;
    bool is_defined, is_global, is_weak, is_hidden, is_variable, is_used, is_reached;
    bool is_label;  /* Within a function. */
    bool is_merged; /* It has steps, and no hash. */
    uint64_t hash;
    uint64_t next_hash;
    VECTOR(struct symbol *) uses;
    const struct symbol *numbered_in; /* A label goes by its place among those of its function. */
    uint64_t number;
    uint64_t labels;
};

struct step {
    uint64_t value;
    struct symbol *symbol; /* May be NULL. */
};

struct reader {
    struct map symbols;
    VECTOR(struct step) steps;
    struct symbol *current;
    struct symbol start_up; /* The tables of what runs before and after main. */
    bool is_writable;
};

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, hash);
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

bool assembly_is_library(const char *symbol) {
    if (!starts_with(symbol, "_Z"))
        return MATCHES(symbol, "__*", "_Unwind_*", "_GLOBAL_*", "DW.ref.*", "mem[cms][emop][ptvy]*",
                       "strlen");
    const char *name = symbol + strlen("_Z");
    name += MATCHES(name, "T[VIST]*", "GV*") ? 2 : 0;
    name += strspn(name, "ZNKR");
    return MATCHES(name, "S[tasoidb]*", "9__gnu_cxx*", "10__cxxabiv1*", "5boost*", "n[wa][mj]*",
                   "d[la]Pv*");
}

static size_t name_size(const char *text) {
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] & 0x80 ||
           (text[size] && strchr("_.$", text[size])))
        size++;
    return size;
}

static struct symbol *symbol_at(struct reader *reader, const char *text, size_t size) {
    /* Clang's name for a global symbol, where that cannot be interposed. */
    if (size > strlen(".L$local") && starts_with(text + size - strlen("$local"), "$local")) {
        text += strlen(".L");
        size -= strlen(".L$local");
    }
    struct symbol *symbol = map_get_bytes(&reader->symbols, text, size);
    if (symbol->name)
        return symbol;
    const char *name = symbol->name = map_key(&reader->symbols, symbol);
    symbol->is_label = isdigit((unsigned char)name[0]) || starts_with(name, "GCC_except_table") ||
                       (starts_with(name, ".L") &&
                        (isdigit((unsigned char)name[2]) ||
                         starts_with_any(name + 2, LIST("BB", "tmp", "FB", "FE", "EH", "LSDA",
                                                        "func_", "JTI", "exception", "ttbase",
                                                        "cst_", "ASANPC", "CFI", "COLD", "HOT"))));
    symbol->is_merged =
        name[0] == '_' &&
        (starts_with_any(name, LIST("__cxx_global_var_init", "_GLOBAL__", "__tls_init")) ||
         strstr(name, "__static_initialization_and_destruction_"));
    return symbol;
}

static void define(struct reader *reader, struct symbol *symbol) {
    if (symbol->is_label)
        return;
    symbol->is_defined = true;
    symbol->is_variable = reader->is_writable && !starts_with(symbol->name, ".L");
    reader->current = symbol;
}

static void use(struct reader *reader, struct symbol *symbol) {
    struct symbol *current = reader->current;
    if (symbol->is_label) {
        if (symbol->numbered_in != current)
            symbol->number = ++current->labels;
        symbol->numbered_in = current;
        current->hash = mix(current->hash, &symbol->number, sizeof symbol->number);
        return;
    }
    symbol->is_used = true;
    VECTOR_PUSH(&current->uses, symbol);
    if (current->is_merged && !symbol->is_merged)
        VECTOR_PUSH(&reader->steps, (struct step){0, symbol});
}

static void read_operands(struct reader *reader, const char *line, const char *at) {
    struct symbol *current = reader->current;
    /* GCC's own tests of the priority, and the size of the frame, are no part of any initialiser.
     */
    bool has_values = current->is_merged && !starts_with(current->name, "_GLOBAL__") &&
                      !starts_with(line, "cmp") && !strstr(at, "%rsp");
    while (*at) {
        size_t size = *at == '$' ? 0 : name_size(at);
        if (size && !isdigit((unsigned char)*at) && at[-1] != '%' && at[-1] != '@' &&
            (size > 1 || *at != '.')) {
            use(reader, symbol_at(reader, at, size));
            at += size;
            continue;
        }
        if (has_values && *at == '$' && (isdigit((unsigned char)at[1]) || at[1] == '-'))
            VECTOR_PUSH(&reader->steps, (struct step){strtoull(at + 1, NULL, 0), NULL});
        size = *at == '"' ? strlen(at) : size ? size : 1;
        current->hash = mix(current->hash, at, size);
        at += size;
    }
}

static void change_section(struct reader *reader, const char *name) {
    reader->is_writable =
        starts_with_any(name, LIST(".data", ".bss", ".tdata", ".tbss", ".lbss")) &&
        !starts_with(name, ".data.rel.ro");
    if (starts_with_any(name, LIST(".init_array", ".fini_array", ".ctors", ".dtors")))
        reader->current = &reader->start_up;
    else if (starts_with_any(name + (*name == '"'),
                             LIST(".note", ".comment", ".linker-options", ".GCC.command")))
        reader->current = NULL;
}

/* Returns whether the line is no part of a definition. */
static bool read_directive(struct reader *reader, const char *line, const char *operands) {
    if (starts_with_any(line, LIST(".section", ".pushsection", ".text", ".data", ".bss"))) {
        change_section(reader, line[1] == 's' || line[1] == 'p' ? operands : line);
    } else if (starts_with_any(line, LIST(".globl", ".weak\t", ".weak ", ".hidden", ".local"))) {
        struct symbol *symbol = symbol_at(reader, operands, name_size(operands));
        symbol->is_global |= line[1] == 'g' || line[1] == 'w';
        symbol->is_weak |= line[1] == 'w';
        symbol->is_hidden |= line[1] == 'h';
    } else if (starts_with_any(line, LIST(".comm", ".set\t", ".set "))) {
        struct symbol *outer = reader->current;
        struct symbol *symbol = reader->current = symbol_at(reader, operands, name_size(operands));
        symbol->is_defined = true;
        symbol->is_variable = line[1] == 'c';
        read_operands(reader, line, operands + name_size(operands));
        reader->current = outer;
    } else {
        return starts_with_any(line, LIST(".cfi_", ".loc", ".file", ".type", ".size", ".align",
                                          ".p2align", ".balign", ".prefalign", ".ident", ".addrsig",
                                          ".previous", ".popsection"));
    }
    return true;
}

static void read_line(struct reader *reader, const char *line) {
    line += strspn(line, " \t");
    size_t size = name_size(line);
    const char *operands = line + size + strspn(line + size, " \t");
    if (size == 0)
        return;
    if (*operands == ':' || *operands == '=') {
        struct symbol *symbol = symbol_at(reader, line, size);
        define(reader, symbol);
        if (reader->current && symbol->is_label)
            use(reader, symbol);
        if (reader->current && *operands == '=')
            read_operands(reader, line, operands);
    } else if ((*line != '.' || !read_directive(reader, line, operands)) && reader->current) {
        reader->current->hash = mix(reader->current->hash, line, size);
        read_operands(reader, line, operands);
    }
}

static bool is_local(const struct symbol *symbol) {
    return symbol->is_defined && !symbol->is_global;
}

static uint64_t identity_of(const struct symbol *symbol) {
    return symbol->is_merged  ? 0
           : is_local(symbol) ? symbol->hash
                              : mix(0, symbol->name, strlen(symbol->name));
}

static uint64_t hash_with_uses(const struct symbol *symbol) {
    uint64_t hash = symbol->hash;
    VECTOR_FOR_EACH (used, &symbol->uses) {
        uint64_t identity = identity_of(*used);
        hash = mix(hash, &identity, sizeof identity);
    }
    return hash;
}

static void settle_hashes(struct reader *reader) {
    VECTOR_FOR_EACH (item, &reader->symbols.values) {
        struct symbol *symbol = *item;

        /* Unnamed types are numbered through the unit. */
        if (is_local(symbol) && starts_with(symbol->name, "_ZTS"))
            symbol->hash = 0;
        /* Two variables with one value are not one. Their numbers come from __COUNTER__ and the
         * like. */
        for (const char *at = symbol->name; is_local(symbol) && symbol->is_variable && *at; at++)
            symbol->hash =
                isdigit((unsigned char)*at) || *at == '.' ? symbol->hash : mix(symbol->hash, at, 1);
    }
    for (int round = 0; round < ROUNDS; round++) {
        VECTOR_FOR_EACH (item, &reader->symbols.values)
            ((struct symbol *)*item)->next_hash = hash_with_uses(*item);
        VECTOR_FOR_EACH (item, &reader->symbols.values)
            ((struct symbol *)*item)->hash = ((struct symbol *)*item)->next_hash;
    }
}

/* Marks the local symbols that it leads to. Returns a function of the user's that they call. */
static const struct symbol *reach_from(struct symbol *root) {
    const struct symbol *called = NULL;
    VECTOR(struct symbol *) open = {0};
    VECTOR_PUSH(&open, root);
    while (open.count) {
        const struct symbol *symbol = open.items[--open.count];
        VECTOR_FOR_EACH (item, &symbol->uses) {
            struct symbol *used = *item;
            if (is_local(used) && !used->is_reached)
                VECTOR_PUSH(&open, used);
            used->is_reached = true;
            if (!called && !is_local(used) && !used->is_variable &&
                (!used->is_defined || used->uses.count) && !assembly_is_library(used->name))
                called = used;
        }
    }
    free(open.items);
    return called;
}

/* Any unit that has <iostream> starts it, and a library does so too. */
static bool is_routine(const struct symbol *symbol) {
    return symbol && MATCHES(symbol->name, "_ZStL8__ioinit", "_ZNSt8ios_base4Init*", "__dso_handle",
                             "__cxa_atexit", "_Unwind_Resume", "__stack_chk_*",
                             "_GLOBAL_OFFSET_TABLE_", "__tls_guard");
}

static void add_print(struct fingerprint *result, struct map *names, const char *name,
                      struct print print) {
    print.name = map_key(names, map_get(names, name));
    VECTOR_PUSH(&result->prints, print);
}

struct fingerprint assembly_fingerprint(char *text, struct map *names) {
    struct reader reader = {MAP_OF(struct symbol), .start_up = {"_GLOBAL__", .is_merged = true}};
    for (const char *line; (line = strsep(&text, "\n"));)
        read_line(&reader, line);
    settle_hashes(&reader);
    const struct symbol *called = reach_from(&reader.start_up);
    struct fingerprint result = {.start_up_call =
                                     called ? map_key(names, map_get(names, called->name)) : NULL};
    VECTOR_FOR_EACH (item, &reader.symbols.values) {
        if (((struct symbol *)*item)->is_global)
            reach_from(*item);
    }
    VECTOR_FOR_EACH (step, &reader.steps) {
        if (!is_routine(step->symbol))
            add_print(&result, names, step->symbol ? step->symbol->name : "",
                      (struct print){.hash = step->symbol ? identity_of(step->symbol) : step->value,
                                     .kind = PRINT_STEP});
    }
    VECTOR_FOR_EACH (item, &reader.symbols.values) {
        struct symbol *symbol = *item;
        enum print_kind kind = !symbol->is_defined ? PRINT_UNDEFINED
                               : symbol->is_weak   ? PRINT_WEAK
                               : symbol->is_global ? PRINT_STRONG
                               : symbol->is_variable && !*(bool *)map_get(names, symbol->name)
                                   ? PRINT_STATE
                                   : PRINT_LOCAL;
        if (!symbol->is_label && !symbol->is_merged && !is_routine(symbol) &&
            (kind <= PRINT_WEAK || symbol->is_reached))
            add_print(
                &result, names, symbol->name,
                (struct print){.hash = symbol->hash + (kind <= PRINT_WEAK && symbol->is_hidden),

                               kind,
                               symbol->is_used});
        free(symbol->uses.items);
    }
    free(reader.start_up.uses.items);
    free(reader.steps.items);
    map_free(&reader.symbols);
    return result;
}
