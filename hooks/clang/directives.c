/* Each `#include` with its line, also those that a guard skips: the edges of the include graph. */
#include "hooks/clang/sources.h"
#include "preload/includes.h"

static source_location latest_name;
static bool passes_references;

static bool (*read_name)(void *preprocessor, void *token, bool expands_macros);
static bool (*should_enter)(void *search, void *preprocessor, const void *file, bool is_import,
                            bool has_modules, void *module, bool *is_first);

static bool on_read_name(void *preprocessor, void *token, bool expands_macros) {
    bool has_failed = read_name(preprocessor, token, expands_macros);
    if (sources_thread() && !has_failed)
        latest_name = location_of_token(token);
    return has_failed;
}

static bool on_should_enter(void *search, void *preprocessor, const void *file, bool is_import,
                            bool has_modules, void *module, bool *is_first) {
    bool enters =
        should_enter(search, preprocessor, file, is_import, has_modules, module, is_first);
    struct thread *thread = sources_thread();
    if (thread)
        include_add_directive(
            thread, (uintptr_t)(passes_references ? file_of_reference(file) : file),
            (struct directive_record){.includer = include_innermost(thread),
                                      .target = enters ? thread->latest_include + 1 : 0,
                                      .line = sources_line(thread, latest_name)});
    return enters;
}

const struct entry_hook directive_hooks[] = {
    /* bool Preprocessor::LexHeaderName(Token &, bool) */
    {{"_ZN5clang12Preprocessor13LexHeaderNameERNS_5TokenEb"},
     on_read_name,
     .original = (void **)&read_name},
    /* bool HeaderSearch::ShouldEnterIncludeFile(…), from 18, from 14, and in 13 */
    {{"_ZN5clang12HeaderSearch22ShouldEnterIncludeFileERNS_12PreprocessorENS_12FileEntryRefEbbPNS_"
      "6ModuleERb",
      "_ZN5clang12HeaderSearch22ShouldEnterIncludeFileERNS_12PreprocessorEPKNS_9FileEntryEbbPNS_"
      "6ModuleERb",
      "_ZN5clang12HeaderSearch22ShouldEnterIncludeFileERNS_12PreprocessorEPKNS_9FileEntryEbbPNS_"
      "6ModuleE"},
     on_should_enter,
     .original = (void **)&should_enter,
     .has_first_name = &passes_references},
    {.names = {NULL}},
};
