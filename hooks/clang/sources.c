#include "hooks/clang/sources.h"

#include "hooks/abi.h"
#include "hooks/llvm/details.h"
#include "preload/names.h"

#include "preload/includes.h"
#include "preload/thread.h"
#include <ctype.h>

struct thread *sources_owner;
static void *manager;
static const char *why_no_extras;

struct presumed_location {
    const char *file;
    int id;
    unsigned line;
    unsigned column;
    source_location included_at;
};

static void (*construct_manager)(void *manager, void *diagnostics, void *files, bool are_volatile);
static struct presumed_location (*presume)(void *manager, source_location location,
                                           bool by_line_directives);
static source_location (*find_expansion)(void *manager, source_location location);
static const char *(*characters_at)(void *manager, source_location location, bool *is_invalid);
static int (*kind_of_file)(void *manager, source_location location);
static const char *(*kind_name_of)(const void *declaration);
static void (*qualified_name_of)(void);

/* A location means something only to the manager that made it. */
static void on_new_manager(void *new_manager, void *diagnostics, void *files, bool are_volatile) {
    if (manager && __atomic_exchange_n(&sources_owner, NULL, __ATOMIC_RELAXED))
        unit_note("some lines of the source are missing: the compile holds another");
    manager = sources_thread() ? new_manager : NULL;
    construct_manager(new_manager, diagnostics, files, are_volatile);
}

static const struct entry_hook manager_hooks[] = {
    /* SourceManager::SourceManager(DiagnosticsEngine &, FileManager &, bool) */
    {{"_ZN5clang13SourceManagerC1ERNS_17DiagnosticsEngineERNS_11FileManagerEb"},
     on_new_manager,
     .original = (void **)&construct_manager},
    /* PresumedLoc SourceManager::getPresumedLoc(SourceLocation, bool) const */
    {{"_ZNK5clang13SourceManager14getPresumedLocENS_14SourceLocationEb"},
     .original = (void **)&presume},
    /* SourceLocation SourceManager::getExpansionLocSlowCase(SourceLocation) const */
    {{"_ZNK5clang13SourceManager23getExpansionLocSlowCaseENS_14SourceLocationE"},
     .original = (void **)&find_expansion},
    /* const char *SourceManager::getCharacterData(SourceLocation, bool *) const */
    {{"_ZNK5clang13SourceManager16getCharacterDataENS_14SourceLocationEPb"},
     .original = (void **)&characters_at},
    /* CharacteristicKind SourceManager::getFileCharacteristic(SourceLocation) const */
    {{"_ZNK5clang13SourceManager21getFileCharacteristicENS_14SourceLocationE"},
     .original = (void **)&kind_of_file},
    /* const char *Decl::getDeclKindName() const */
    {{"_ZNK5clang4Decl15getDeclKindNameEv"}, .original = (void **)&kind_name_of},
    /* std::string NamedDecl::getQualifiedNameAsString() const */
    {{"_ZNK5clang9NamedDecl24getQualifiedNameAsStringB5cxx11Ev"},
     .original = (void **)&qualified_name_of},
    {.names = {NULL}},
};

static const char *attach(void *clang_scope, const void *clang_code) {
    static const struct entry_hook *const lists[] = {
        manager_hooks, declaration_hooks, definition_hooks, directive_hooks, macro_hooks, NULL};
    static const struct entry_hook *const extras[] = {constant_hooks, alias_hooks,
                                                      line_marker_hooks, NULL};
    const void *static_code = clang_scope ? NULL : clang_code;
    const char *problem = entries_attach(lists, clang_scope, static_code);
    why_no_extras = problem ? NULL : entries_attach(extras, clang_scope, static_code);
    return problem;
}

void sources_start(const struct llvm *llvm, void *clang_scope, const void *clang_code) {
    static const void *attached;
    static const char *problem;
    /* That has a note of its own. */
    if (!details_are_complete())
        return;
    if (!attached)
        problem = attach(clang_scope, clang_code);
    attached = attached ? attached : clang_code;
    if (problem || attached != clang_code) {
        unit_note("places, macros and the lines of includes are missing: %s",
                  problem ? problem : "the process has two clangs");
        return;
    }
    unit_attached("source lines", "redirected");
    if (why_no_extras)
        unit_note("aliases, line markers and the functions that constants call are missing: %s",
                  why_no_extras);
    manager = NULL;
    constants_reset();
    declarations_reset();
    definitions_reset(llvm);
    macros_reset();
    __atomic_store_n(&sources_owner, thread_current(), __ATOMIC_RELAXED);
}

void sources_stop(void) {
    __atomic_store_n(&sources_owner, NULL, __ATOMIC_RELAXED);
}

struct question {
    source_location location;
    bool by_line_directives;
    const void *named; /* A NamedDecl whose name is wanted, or NULL. */
    struct presumed_location answer;
};

/* Either call can load a file, and so raise a diagnostic. */
static void answer(struct cxx_trace_metadata *result, void *context) {
    struct question *question = context;
    question->answer = presume(manager, question->location, question->by_line_directives);
    if (question->named)
        abi_call_for_result(result, question->named, qualified_name_of);
    else
        result->detail = (struct cxx_string){.data = result->detail.local};
}

static uint32_t ask(struct thread *thread, struct question *question) {
    return manager && question->location
               ? details_ask(thread,
                             (struct cxx_closure){NULL, &(struct cxx_question){answer, question}})
               : 0;
}

static struct source_place place_of(struct thread *thread, source_location location,
                                    const void *named) {
    struct question question = {location, true, named, {0}};
    struct source_place place = {.name = ask(thread, &question), .line = question.answer.line};
    const char *path = question.answer.file;
    const struct string *file =
        path && path[0] != '<' ? include_name_file(thread, text_of(path)) : NULL;
    place.file = file ? file->number : 0;
    return place;
}

struct source_place sources_place(struct thread *thread, source_location location) {
    return place_of(thread, location, NULL);
}

/* All of these but the last are NamedDecls. */
static enum declaration_kind kind_of(const void *declaration) {
    static const struct {
        const char *name;
        enum declaration_kind kind;
    } kinds[] = {
        {"CXXMethod", DECLARATION_FUNCTION},
        {"Function", DECLARATION_FUNCTION},
        {"CXXConstructor", DECLARATION_FUNCTION},
        {"CXXDestructor", DECLARATION_FUNCTION},
        {"CXXConversion", DECLARATION_FUNCTION},
        {"Var", DECLARATION_VARIABLE},
        {"VarTemplateSpecialization", DECLARATION_VARIABLE},
        {"CXXRecord", DECLARATION_TYPE},
        {"Record", DECLARATION_TYPE},
        {"Enum", DECLARATION_TYPE},
        {"Typedef", DECLARATION_TYPE},
        {"TypeAlias", DECLARATION_TYPE},
        {"ClassTemplateSpecialization", DECLARATION_TYPE},
        {"ClassTemplate", DECLARATION_TEMPLATE},
        {"FunctionTemplate", DECLARATION_TEMPLATE},
        {"VarTemplate", DECLARATION_TEMPLATE},
        {"TypeAliasTemplate", DECLARATION_TEMPLATE},
        {"ClassTemplatePartialSpecialization", DECLARATION_TEMPLATE},
        {"Concept", DECLARATION_TEMPLATE},
        {"StaticAssert", DECLARATION_ASSERTION},
    };
    const char *name = declaration ? kind_name_of(declaration) : "";
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(name, kinds[i].name) == 0)
            return kinds[i].kind;
    }
    return DECLARATION_OTHER;
}

struct source_place sources_place_of_declaration(struct thread *thread, const void *declaration,
                                                 bool with_name) {
    enum declaration_kind kind = kind_of(declaration);
    bool is_named = with_name ? kind != DECLARATION_OTHER && kind != DECLARATION_ASSERTION
                              : kind == DECLARATION_VARIABLE;
    struct source_place place =
        place_of(thread, location_of_declaration(declaration), is_named ? declaration : NULL);
    place.kind = kind;
    return place;
}

/* The file is in memory, since the word was just read from it, and ends with a NUL. */
struct source_place sources_place_of_word(struct thread *thread, source_location location) {
    struct source_place place = sources_place(thread, location);
    bool is_invalid = false;
    struct text word = {place.file ? characters_at(manager, location, &is_invalid) : "", 0};
    while (!is_invalid &&
           (isalnum((unsigned char)word.data[word.size]) || word.data[word.size] == '_' ||
            word.data[word.size] == '$' || word.data[word.size] & 0x80))
        word.size++;
    const struct string *name = word.size ? names_string(thread, word) : NULL;
    place.name = name ? name->number : 0;
    return place;
}

const char *sources_path(struct thread *thread, source_location location) {
    struct question question = {location, true, NULL, {0}};
    ask(thread, &question);
    return question.answer.file && question.answer.file[0] != '<' ? question.answer.file : NULL;
}

uint32_t sources_line(struct thread *thread, source_location location) {
    struct question question = {.location = location};
    ask(thread, &question);
    return question.answer.file && question.answer.file[0] != '<' ? question.answer.line : 0;
}

/* The first kind is C_User. */
bool sources_is_in_system_header(source_location location) {
    return !manager || !location || kind_of_file(manager, location) != 0;
}

source_location sources_expansion(source_location location) {
    return manager && location_is_in_macro(location) ? find_expansion(manager, location) : location;
}
