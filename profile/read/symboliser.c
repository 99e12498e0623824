#include "profile/read/symboliser.h"

#include "include/companion.h"
#include "include/debug_file.h"
#include "include/times.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"
#include "profile/util/rust_symbols.h"
#include "profile/util/shorten.h"

#include "profile/util/elf_symbols.h"
#include <stdio.h>

struct symbol {
    uint64_t start;
    uint64_t size;
    const char *text;
    const struct native_function *function; /* Made when it is first hit. */
};

struct symbol_file {
    const char *name;
    const char *problem;
    Elf *elf; /* It holds the symbols' texts. */
    VECTOR(struct symbol) symbols;
};

void symboliser_init(struct symboliser *symboliser, struct map *functions) {
    *symboliser = (struct symboliser){MAP_OF(struct symbol_file), functions};
    functions->value_size = sizeof(struct native_function);
}

void symboliser_free(struct symboliser *symboliser) {
    VECTOR_FOR_EACH (item, &symboliser->files.values) {
        struct symbol_file *file = *item;
        elf_end(file->elf);
        free(file->symbols.items);
    }
    map_free(&symboliser->files);
}

static bool has_build_id(Elf *elf, const struct sample_module *module) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE
                             ? elf_getdata(section, NULL)
                             : NULL;
        GElf_Nhdr note;
        size_t name;
        size_t value;
        for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &value));) {
            if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz == module->build_id_size &&
                memcmp((char *)data->d_buf + value, module->build_id, note.n_descsz) == 0)
                return true;
        }
    }
    return false;
}

/* NULL unless it is the very file that ran. */
static Elf *open_matching(const char *path, const struct sample_module *module) {
    struct stat status;
    Elf *elf = elf_symbols_open(path, &status);
    bool matches =
        elf && (module->build_id_size ? has_build_id(elf, module)
                                      : (uint64_t)status.st_size == module->file_size &&
                                            ns_of(status.st_mtim) == module->modified_epoch_ns);
    if (!matches)
        elf_end(elf);
    return matches ? elf : NULL;
}

static Elf *open_debug_file(const struct sample_module *module) {
    char path[DEBUG_PATH_SIZE];
    return debug_file_path(path, module->build_id, module->build_id_size)
               ? open_matching(path, module)
               : NULL;
}

static void read_symbols(struct symbol_file *file, unsigned type) {
    elf_symbol_list all = elf_symbols_read(file->elf, type);
    VECTOR_FOR_EACH (symbol, &all) {
        const GElf_Sym *entry = &symbol->entry;
        if (GELF_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_size && symbol->section)
            VECTOR_PUSH(&file->symbols,
                        (struct symbol){entry->st_value, entry->st_size, symbol->name, NULL});
    }
    free(all.items);
}

static bool is_own_file(const struct symbol_file *file) {
    return MATCHES(file->name, "libccprof*");
}

static int lowest_first(const void *left, const void *right) {
    return COMPARE(((const struct symbol *)left)->start, ((const struct symbol *)right)->start);
}

struct symbol_file *symboliser_file(struct symboliser *symboliser,
                                    const struct sample_module *module, const char *path) {
    AUTO_FREE char *key = text_format("%llu %llu %s", (unsigned long long)module->file_size,
                                      (unsigned long long)module->modified_epoch_ns, path);
    struct symbol_file *file = map_get(&symboliser->files, key);
    if (file->name)
        return file;
    file->name = arena_text(&symboliser->files.arena, path_last(path), strlen(path_last(path)));
    file->elf = open_debug_file(module);
    file->elf = file->elf ? file->elf : open_matching(path, module);
    /* The kernel's own library is no file. */
    if (!file->elf && strchr(path, '/') && !is_own_file(file))
        file->problem =
            "is missing or has changed since it was sampled, so its functions have no names";
    if (file->elf)
        read_symbols(file, SHT_SYMTAB);
    if (file->elf && file->symbols.count == 0)
        read_symbols(file, SHT_DYNSYM);
    VECTOR_SORT(&file->symbols, lowest_first);
    return file;
}

const char *symboliser_problem(const struct symbol_file *file) {
    return file->problem;
}

static struct symbol *symbol_at(const struct symbol_file *file, uint64_t address) {
    size_t started = 0;
    for (size_t end = file ? file->symbols.count : 0; started < end;) {
        size_t middle = started + (end - started) / 2;
        if (file->symbols.items[middle].start <= address)
            started = middle + 1;
        else
            end = middle;
    }
    struct symbol *symbol = started ? &file->symbols.items[started - 1] : NULL;
    return symbol && address - symbol->start < symbol->size ? symbol : NULL;
}

/* A function's cold part and its clones are the function. The caller frees it. */
static char *name_of(const char *symbol) {
    size_t rust_size = rust_symbol_length(symbol);
    AUTO_FREE char *whole =
        xstrndup(symbol, rust_size ? rust_size : 1 + strcspn(symbol + (symbol[0] != '\0'), ".@"));
    AUTO_FREE char *name = demangle(whole);
    /* The arguments of a pass's wrapper say nothing that its scope does not. */
    return rust_size ? shorten_to_rust_set(name) : shorten_to_set(name);
}

const struct native_function *symboliser_function(struct symboliser *symboliser,
                                                  struct symbol_file *file, uint64_t address) {
    struct symbol *symbol = symbol_at(file, address);
    if (symbol && symbol->function)
        return symbol->function;
    bool is_ours = file && is_own_file(file);
    static const struct native_function stub = {"[ccprof]", .is_ours = true,
                                                .is_return_stub = true};
    if (is_ours && !symbol && strcmp(file->name, PROBER_FILE) == 0)
        return &stub;
    AUTO_FREE char *name = symbol && !is_ours ? name_of(symbol->text)
                                              : concat("[",
                                                       is_ours ? "ccprof"
                                                       : file  ? file->name
                                                               : "unknown",
                                                       "]", NULL);
    struct native_function *function = map_get(symboliser->functions, name);
    if (!function->name)
        *function = (struct native_function){
            arena_text(&symboliser->functions->arena, name, strlen(name)), is_ours,
            matches_any(name,
                        LIST("llvm::PassManager<$>::run", "llvm::detail::*PassModel<$>::run",
                             "llvm::AnalysisManager<$>::getResultImpl",
                             "llvm::FPPassManager::runOnFunction",
                             "llvm::LPPassManager::runOnFunction", "llvm::*PassAdaptor::run*")),
            false};
    if (symbol)
        symbol->function = function;
    return function;
}
