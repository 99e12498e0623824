/* Each `#include` with its line, also those that a guard skips: the edges of the include graph. */
#include "hooks/clang/sources.h"
#include "preload/includes.h"
#include "preload/table.h"

struct visited {
    struct table_entry entry;
    const void *file;
    uint32_t include;
};

static struct table visited;
static source_location latest_name;
static bool passes_references;

static bool (*read_name)(void *preprocessor, void *token, bool expands_macros);
static bool (*should_enter)(void *search, void *preprocessor, const void *file, bool is_import,
                            bool has_modules, void *module, bool *is_first);

void directives_reset(void) {
    KEEP_ERRNO;
    if (visited.buckets)
        table_free(&visited);
    if (!table_init(&visited))
        visited.buckets = NULL;
}

static bool on_read_name(void *preprocessor, void *token, bool expands_macros) {
    bool has_failed = read_name(preprocessor, token, expands_macros);
    if (sources_thread() && !has_failed)
        latest_name = location_of_token(token);
    return has_failed;
}

/* A header of a precompiled one is skipped, and was never visited. */
static void add_directive(struct thread *thread, const void *file, bool enters) {
    uint64_t hash = hash_mix(0, (uintptr_t)file);
    struct visited *first = (struct visited *)table_chain(&visited, hash);
    while (first && first->file != file)
        first = (struct visited *)first->entry.next;
    if (!first && enters && (first = thread_allocate(thread, NULL, sizeof *first))) {
        *first = (struct visited){.file = file, .include = thread->latest_include + 1};
        table_add(&visited, &first->entry, hash);
    }
    if (!first)
        return;
    struct directive_record record = {.includer = include_innermost(thread),
                                      .target =
                                          enters ? thread->latest_include + 1 : first->include,
                                      .line = sources_line(thread, latest_name)};
    thread_append(thread, RECORD_DIRECTIVE, &record, sizeof record, TEXT(""), 0);
}

static bool on_should_enter(void *search, void *preprocessor, const void *file, bool is_import,
                            bool has_modules, void *module, bool *is_first) {
    bool enters =
        should_enter(search, preprocessor, file, is_import, has_modules, module, is_first);
    struct thread *thread = sources_thread();
    if (thread && visited.buckets)
        add_directive(thread, passes_references ? file_of_reference(file) : file, enters);
    return enters;
}

const struct source_hook directive_hooks[] = {
    /* bool Preprocessor::LexHeaderName(Token &, bool) */
    {{"_ZN5clang12Preprocessor13LexHeaderNameERNS_5TokenEb"},
     on_read_name,
     (void **)&read_name,
     NULL},
    /* bool HeaderSearch::ShouldEnterIncludeFile(…), from 18, from 14, and in 13 */
    {{"_ZN5clang12HeaderSearch22ShouldEnterIncludeFileERNS_12PreprocessorENS_12FileEntryRefEbbPNS_"
      "6ModuleERb",
      "_ZN5clang12HeaderSearch22ShouldEnterIncludeFileERNS_12PreprocessorEPKNS_9FileEntryEbbPNS_"
      "6ModuleERb",
      "_ZN5clang12HeaderSearch22ShouldEnterIncludeFileERNS_12PreprocessorEPKNS_9FileEntryEbbPNS_"
      "6ModuleE"},
     on_should_enter,
     (void **)&should_enter,
     &passes_references},
    {.names = {NULL}},
};
