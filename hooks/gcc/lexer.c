/* The preprocessor of the C family: its headers, its `#include` lines, and the uses of macros. */
#include "hooks/gcc/gcc.h"
#include "preload/includes.h"
#include "preload/thread.h"

#include <sys/stat.h>

/* A clock for each token would cost more than lexing it. */
#define TOKENS_IN_BATCH 256
#define MACRO_TOKENS_IN_BATCH 32

static struct {
    bool is_lexing_ahead;
    bool has_expanded; /* In this call for a token. */
    bool is_in_macro;
    uint64_t tokens;
    word latest_file; /* That was looked for. */
    struct macro_use macro;
    struct moment macro_start;
    struct moment macro_end; /* As of a recent token. */
} self;

static void *const *reader;
static void *(*callbacks_of)(void *reader);
static const void *(*folders_of)(int chain);
static const struct stat *(*status_of)(word file);
static int (*lex)(void *value, void *location, void *flags, int options);
static abi_any_function *find_file, *include;
static void (*change_file)(void *reader, const void *map);
static void (*read_precompiled)(void *reader, const char *path, int fd, const char *header);
static void (*use_macro)(void *reader, word location, void *macro);

bool lexer_has_run(void) {
    return self.tokens > 0;
}

void macro_use_keep(struct thread *thread, struct macro_use *use, struct moment start,
                    struct moment end) {
    uint64_t lexing_ns = use->lexing_ns;
    use->lexing_ns = 0;
    if (moments_apart(start, end) + lexing_ns < thread->granularity_ns)
        return;
    struct span_record span = {.kind = SPAN_MACRO,
                               .place = location_place(thread, use->position),
                               .tokens = use->is_kept ? 0 : use->tokens,
                               .elsewhere_ns = lexing_ns};
    span.use_line = use->is_kept ? span.place.line : 0;
    use->is_kept = true;
    const struct string *name = names_string(thread, location_macro(use->highest));
    span.place.name = name ? name->number : 0;
    span_append(thread, span, start, end);
}

static void end_macro(struct thread *thread) {
    if (self.is_in_macro && self.macro.tokens && gcc_reach.lexes_ahead) {
        self.macro.lexing_ns = moments_apart(self.macro_start, self.macro_end);
        lookahead_add_macro(thread, &self.macro);
    } else if (self.is_in_macro && self.macro.tokens) {
        macro_use_keep(thread, &self.macro, self.macro_start, self.macro_end);
    }
    self.is_in_macro = false;
}

/* The macros in its arguments come next, before its first token. */
static void on_use_macro(void *own_reader, word used_at, void *macro) {
    gcc_location location = location_from(used_at);
    struct thread *thread = !self.has_expanded && !location_is_in_macro(location) &&
                                    !FIELD(uint8_t, own_reader, AT_READER_IN_DIRECTIVE)
                                ? gcc_source_thread()
                                : NULL;
    if (thread) {
        end_macro(thread);
        self.is_in_macro = self.has_expanded = true;
        self.macro = (struct macro_use){.position = location, .lowest = UINT64_MAX};
        self.macro_end = self.macro_start = moment_now(thread);
    }
    if (use_macro)
        use_macro(own_reader, used_at, macro);
}

static void add_macro_token(struct thread *thread, gcc_location location) {
    struct macro_use *macro = &self.macro;
    macro->lowest = location < macro->lowest ? location : macro->lowest;
    macro->highest = location > macro->highest ? location : macro->highest;
    if (macro->tokens++ % MACRO_TOKENS_IN_BATCH != 0)
        return;
    self.macro_end = moment_now(thread);
    if (macro->tokens > 1)
        return;
    /* An earlier macro may have made no token. */
    gcc_location position = location_position(location);
    if (position != location_position(macro->position))
        self.macro_start = self.macro_end;
    macro->position = position;
}

NOINLINE static void follow_token(int type, gcc_location location) {
    struct thread *thread = gcc_source_thread();
    if (!thread)
        return;
    self.has_expanded = false;
    if (self.is_in_macro && location_is_in_macro(location))
        add_macro_token(thread, location);
    else
        end_macro(thread);
    if (!gcc_reach.lexes_ahead)
        return;
    if (self.tokens % TOKENS_IN_BATCH == 0)
        lookahead_add_tokens(thread,
                             self.is_in_macro ? self.macro.position : location_position(location));
    if (type == TOKEN_END_OF_FILE && self.is_lexing_ahead) {
        self.is_lexing_ahead = false;
        scope_end(thread);
        declarations_restart(moment_now(thread));
    }
}

static int on_lex(void *value, void *location, void *flags, int options) {
    if (!self.tokens && gcc_reach.lexes_ahead && gcc_source_thread())
        self.is_lexing_ahead =
            scope_begin(thread_self, TEXT("Preprocess"), CATEGORY_FRONTEND) != NULL;
    int type = lex(value, location, flags, options);
    if (++self.tokens % TOKENS_IN_BATCH == 0 || self.is_in_macro || type == TOKEN_END_OF_FILE)
        follow_token(type, location_at(location, 0));
    return type;
}

/* The lines of preprocessed input that name its headers come here too. */
static void on_change_file(void *own_reader, const void *map) {
    struct thread *thread = map ? gcc_source_thread() : NULL;
    int reason = thread ? FIELD(uint8_t, map, layout.location_size) : -1;
    if (reason == REASON_ENTER || (reason == REASON_LEAVE && thread->include_depth)) {
        end_macro(thread);
        self.has_expanded = false;
        if (reason == REASON_ENTER)
            include_begin(thread, text_of(FIELD(char *, map, layout.map_file)), NULL);
        else
            include_end(thread, NULL);
        if (gcc_reach.lexes_ahead)
            lookahead_add_file_change(thread, location_at(map, 0),
                                      reason == REASON_ENTER ? thread->latest_include : 0);
        else
            declarations_restart(moment_now(thread));
    }
    change_file(own_reader, map);
}

static struct abi_result on_find_file(ABI_ANY_PARAMETERS) {
    struct abi_result file = find_file(ABI_ANY_ARGUMENTS);
    self.latest_file = file.first;
    return file;
}

static struct abi_result on_include(ABI_ANY_PARAMETERS) {
    gcc_location location = location_from(w5);
    struct thread *thread = gcc_source_thread();
    struct directive_record directive = {.includer = thread ? include_innermost(thread) : 0};
    self.latest_file = 0;
    struct abi_result result = include(ABI_ANY_ARGUMENTS);
    if (!thread || !thread_current() || !self.latest_file)
        return result;
    if (include_innermost(thread) != directive.includer)
        directive.target = thread->latest_include;
    directive.line = location_expand(location).line;
    /* `#pragma once` also skips a file that is spelt another way. */
    const struct stat *file = status_of(self.latest_file);
    include_add_directive(thread, hash_mix(hash_mix(0, file->st_dev), file->st_ino), directive);
    return result;
}

static void on_read_precompiled(void *own_reader, const char *path, int fd, const char *header) {
    struct thread *thread = gcc_source_thread();
    bool has_begun = thread && scope_begin(thread, TEXT("ReadAST"), CATEGORY_FRONTEND);
    if (has_begun) {
        scope_add_detail(thread, text_of(path));
        unit_set(PROPERTY_PRECOMPILED, path);
    }
    read_precompiled(own_reader, path, fd, header);
    if (has_begun && thread_current())
        scope_end(thread);
}

/* Returns what was there. A compiler that inlines a callback checks the pointer first. */
static void *replace_callback(unsigned offset, void *replacement) {
    void **callback = (void **)(void *)((char *)callbacks_of(*reader) + offset);
    void *original = *callback;
    *callback = replacement;
    return original;
}

void lexer_start(struct thread *thread) {
    for (const void *folder = folders_of(BRACKET_FOLDERS); folder;
         folder = FIELD(void *, folder, 0)) {
        if (FIELD(uint8_t, folder, AT_FOLDER_IS_SYSTEM) &&
            !FIELD(uint8_t, folder, AT_FOLDER_IS_USERS))
            unit_set(PROPERTY_SYSTEM_FOLDER, FIELD(char *, folder, AT_FOLDER_NAME));
    }
    change_file = replace_callback(AT_CALLBACK_FILE_CHANGE, on_change_file);
    use_macro = replace_callback(AT_CALLBACK_MACRO_USED, on_use_macro);
    if (!gcc_reach.lexes_ahead)
        declarations_restart(moment_now(thread));
}

/* The C names say nothing of their signatures, and GCC installs no header for most of them. */
const struct entry_hook lexer_hooks[] = {
    {{"parse_in"}, .original = (void **)&reader},
    /* cpp_callbacks *cpp_get_callbacks(cpp_reader *) */
    {{"_Z17cpp_get_callbacksP10cpp_reader"}, .original = (void **)&callbacks_of},
    /* cpp_dir *get_added_cpp_dirs(incpath_kind) */
    {{"_Z18get_added_cpp_dirs12incpath_kind"}, .original = (void **)&folders_of},
    /* struct stat *_cpp_get_file_stat(_cpp_file *), from 16 and before */
    {{"_Z18_cpp_get_file_statP9_cpp_file", "_cpp_get_file_stat"}, .original = (void **)&status_of},
    /* cpp_ttype c_lex_with_flags(tree *, location_t *, unsigned char *, int) */
    {{"_Z16c_lex_with_flagsPP9tree_nodePmPhi", "_Z16c_lex_with_flagsPP9tree_nodePjPhi"},
     on_lex,
     .original = (void **)&lex},
    /* _cpp_file *_cpp_find_file(…), with seven arguments in 9, eight in 10, and then six */
    {{"_cpp_find_file"}, on_find_file, .original = (void **)&find_file},
    /* bool _cpp_stack_include(cpp_reader *, const char *, int, include_type, location_t) */
    {{"_cpp_stack_include"}, on_include, .original = (void **)&include},
    /* void c_common_read_pch(cpp_reader *, const char *, int, const char *) */
    {{"_Z17c_common_read_pchP10cpp_readerPKciS2_"},
     on_read_precompiled,
     .original = (void **)&read_precompiled},
    {.names = {NULL}},
};
