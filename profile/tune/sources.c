/* The recorded compiles that can be run again: their commands, and what each spent on what. */
#include "include/times.h"
#include "profile/attribute/headers.h"
#include "profile/toolchain/compilers.h"
#include "profile/tune/tune.h"
#include "profile/util/shell.h"

#include "profile/toolchain/syntax.h"
#include <sys/stat.h>
#include <unistd.h>

/* A shorter instantiation or function is not worth its memory. */
#define SHORTEST_SPENDING_NS 100000

const char *sources_path_of(struct tune *tune, const struct name *file) {
    const char **spelt = map_find_bytes(&tune->spellings, &file->index, sizeof file->index);
    AUTO_FREE char *path = path_resolve(tune->build.directory, file->row.name);
    return spelt ? *spelt : arena_copy(&tune->arena, path);
}

static const char *from_folder(struct tune *tune, const char *folder, const char *path) {
    return path[0] == '/' ? arena_copy(&tune->arena, path) : SAY("%s/%s", folder, path);
}

static void add_files(struct tune *tune, struct source *source, const struct unit *inside) {
    struct names *names = &tune->analysis.names;
    AUTO_FREE const struct name **headers = xcalloc(inside->include_count + 1, sizeof(void *));
    for (size_t i = 0; i < inside->include_count; i++) {
        const char *path = inside->includes[i].path;
        const struct name *header = headers[i] = headers_resolve(names, inside, path);
        const char **spelt = map_get_bytes(&tune->spellings, &header->index, sizeof header->index);
        *spelt = *spelt ? *spelt : from_folder(tune, inside->directory, path);
        AUTO_FREE char *whole =
            concat(path[0] == '/' ? "" : inside->directory, path[0] == '/' ? "" : "/", path, NULL);
        if (!header->is_library)
            map_get(&tune->own_files, whole);
    }
    const struct name *own = headers_resolve(names, inside, source->path);
    for (const struct unit_directive *at = inside->directives;
         at < inside->directives + inside->directive_count; at++) {
        const struct name *includer = at->includer == NO_INDEX ? own : headers[at->includer];
        if (at->line && at->target < inside->include_count &&
            (includer == own || !includer->is_library))
            VECTOR_PUSH(&source->inclusions,
                        (struct inclusion){includer, at->line, headers[at->target]});
    }
}

/* All that happens while a header is read is that header's. */
static void add_spendings(struct source *source, const cost_list *rows) {
    static name_figures spent;
    AUTO_FREE struct name **owners = xcalloc(rows->count, sizeof(void *));
    for (size_t i = 1; i < rows->count; i++) {
        const struct cost *row = &rows->items[i];
        enum cost_kind kind = row->what->kind;
        struct name *outer = owners[row->requester];
        bool is_shared = kind == COST_HEADER || ((kind == COST_TEMPLATE || kind == COST_FUNCTION) &&
                                                 (!outer || outer->kind != COST_HEADER));
        source->warnings_ns +=
            strcmp(row->what->row.name, WARNING_ANALYSES) == 0 ? (double)row->total_ns : 0;
        owners[i] = is_shared ? row->what : outer;
        if (owners[i])
            *name_figure(&spent, owners[i]) += row->self_ns + 1;
    }
    for (size_t i = 1; i < rows->count; i++) {
        struct name *name = owners[i];
        if (name &&
            *name_figure(&spent, name) >= (name->kind == COST_HEADER ? 1 : SHORTEST_SPENDING_NS))
            VECTOR_PUSH(&source->spendings,
                        (struct spending){name, (double)*name_figure(&spent, name)});
        if (name)
            *name_figure(&spent, name) = 0;
    }
}

static void read_command(struct tune *tune, struct source *source, const struct process *driver) {
    const struct string_list *words = &driver->invocation.words;
    VECTOR_PUSH(&source->flags, words->items[0]);
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        size_t end =
            i + 1 + (word[0] == '-' ? driver->invocation.tool->syntax->values_after(word) : 0);
        AUTO_FREE char *path = path_resolve(driver->directory, word);
        word_list *list = MATCHES(word, "-M*", "-Wp,-M*") ? NULL : &source->flags;
        if (word[0] != '-' && strcmp(path, source->path) == 0)
            source->spelt = word;
        if (MATCHES(word, "-o", "--output") && end <= words->count && string_list_has(words, "-c"))
            source->object = words->items[i + 1];
        if (MATCHES(word, "@*", "-fmodule*", "-fdeps-*", "-fplugin*", "-fpass-plugin*", "-wrapper",
                    "-aux-info", "-fdump-*=*", "-fopt-info*=*", "-f*record-file*",
                    "-fprofile-note*", "-W[ap],*-[aoM]*=*", "-fproc-stat-report*", "-S"))
            source->left_out = SAY("its option %s may write files", QUOTE(word));
        if (word[0] != '-' ||
            MATCHES(word, "-c", "-o", "-o[!bfp]*", "--output*", "-l*", "-L*", "-Wl,*", "-Xlinker",
                    "-fuse-ld=*", "-shared", "-rdynamic", "-save-temps*", "--save-temps*",
                    "-ftime-trace*", "-dumpdir", "-dumpbase*", "*serialize-diagnostics",
                    "-f*color*", "-fdiagnostics-*"))
            list = NULL;
        for (; list && i < end && i < words->count; i++)
            VECTOR_PUSH(list, words->items[i]);
        i = end - 1;
    }
}

void sources_add(void *context, const struct cost_table *costs) {
    struct tune *tune = context;
    const struct build_unit *unit = costs->unit;
    const struct unit *inside = costs->inside;
    const struct process *driver =
        unit->kind == UNIT_COMPILE ? process_driver(unit->process) : NULL;
    /* The table for the rest of a unit's time comes last, and is the only one of a unit with times
     * only. */
    if (!driver || process_role(driver) != ROLE_DRIVER || !driver->invocation.words.count ||
        (inside ? unit->insides.count > 1 : unit->insides.count > 0))
        return;
    struct source *source = NEW(tune, struct source);
    AUTO_FREE char *path = path_resolve(tune->build.directory, unit->name);
    AUTO_FREE char *object = path_resolve(tune->build.directory, unit->output);
    *source =
        (struct source){unit,
                        driver->directory,
                        driver->program[0] ? driver->program : NULL,
                        .path = arena_copy(&tune->arena, path),
                        .object = arena_copy(&tune->arena, path_below(driver->directory, object)),
                        .is_clang = driver->invocation.tool == &clang_tool};
    VECTOR_PUSH(&tune->sources, source);
    read_command(tune, source, driver);
    const char *language = !inside                                ? NULL
                           : inside->invocation.language          ? inside->invocation.language
                           : strcmp(inside->tool, "cc1plus") == 0 ? "c++"
                           : strcmp(inside->tool, "cc1") == 0     ? "c"
                                                                  : NULL;
    language = language && MATCHES(language, "c", "c++") ? language : NULL;
    source->has_language = language != NULL;
    source->is_cxx = language && strcmp(language, "c++") == 0;
    if (inside) {
        add_files(tune, source, inside);
        add_spendings(source, &costs->rows);
    }
    if (!language || unit->has_precompiled || !source->spelt || MATCHES(object, "*.[gp]ch"))
        source->left_out = ""; /* It is nothing that a fix is for. */
    else if (unit->status != STATUS_OK)
        source->left_out = "it did not compile";
    else if (driver->invocation.words.items[0] != driver->arguments.items[0])
        source->left_out = "its compiler is a subcommand of another program";
    map_get(&tune->own_files,
            source->spelt ? from_folder(tune, source->folder, source->spelt) : source->path);
}

bool source_reads(const struct source *source, const struct name *file) {
    VECTOR_FOR_EACH (spending, &source->spendings) {
        if (spending->what == file)
            return true;
    }
    return source->inclusions.count && source->inclusions.items[0].includer == file;
}

/* The time of its last change, or UINT64_MAX if it is gone. */
static uint64_t changed_at(struct map *times, const char *path) {
    uint64_t *time = map_get(times, path);
    struct stat status;
    if (!*time)
        *time = stat(path, &status) < 0 ? UINT64_MAX : ns_of(status.st_mtim) + 1;
    return *time;
}

const char *sources_find_change(struct tune *tune, const struct source *source) {
    struct map *times = &tune->change_times;
    times->value_size = sizeof(uint64_t);
    if (source->program && access(source->program, X_OK) < 0)
        return SAY("its compiler %s is gone", QUOTE(source->program));
    if (source->program &&
        changed_at(times, source->program) > source->unit->process->start_epoch_ns)
        return SAY("its compiler %s has changed since the recording", QUOTE(source->program));
    for (size_t i = 0; i <= source->spendings.count; i++) {
        const struct name *header = i ? source->spendings.items[i - 1].what : NULL;
        if (header && header->kind != COST_HEADER)
            continue;
        const char *path = header ? sources_path_of(tune, header) : source->path;
        uint64_t time = changed_at(times, path);
        if (time > source->unit->process->start_epoch_ns)
            return SAY("%s %s since the recording", QUOTE(path_below(tune->build.directory, path)),
                       time == UINT64_MAX ? "has gone" : "has changed");
    }
    return NULL;
}

static int by_path(const void *left, const void *right) {
    const struct source *a = *(struct source *const *)left;
    const struct source *b = *(struct source *const *)right;
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->object, b->object);
}

void sources_finish(struct tune *tune) {
    VECTOR_SORT(&tune->sources, by_path);
    targets_find(tune);
    VECTOR_FOR_EACH (item, &tune->sources) {
        struct source *source = *item;
        source->left_out = source->left_out ? source->left_out : sources_find_change(tune, source);
        source->compile = NEW(tune, struct compile);
        *source->compile = (struct compile){.cost_ns = (double)source->unit->cpu_ns,
                                            .peak_rss_bytes = source->unit->peak_rss_bytes};
        VECTOR_PUSH(&source->compile->members, source);
    }
}

compile_list sources_compiles(const struct tune *tune) {
    compile_list compiles = {0};
    VECTOR_FOR_EACH (source, &tune->sources) {
        if (!(*source)->left_out && (*source)->compile->members.items[0] == *source)
            VECTOR_PUSH(&compiles, (*source)->compile);
    }
    return compiles;
}
