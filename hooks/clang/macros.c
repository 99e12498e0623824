/* The time from the use of a macro in a file until the parser has read all that it expands to.
 * Macros inside it count as its own. Those can be millions, and read no clock. */
#include "hooks/clang/sources.h"

static struct {
    struct open_macro macro;
    bool is_open;
    bool is_expanding; /* In expand, which expands a macro's arguments before the macro. */
    unsigned lexers;   /* The lists of tokens that are yet to be read to their end. */
    uint64_t tokens;
} self;

static bool (*expand)(void *preprocessor, void *token, const void *definition);
static void (*enter_macro)(void *lexer, void *token, source_location end, void *macro,
                           void *arguments);
static void (*enter_tokens)(void *lexer, const void *tokens, unsigned count, bool is_final,
                            bool is_owned, bool is_again);
static bool (*leave)(void *preprocessor, void *token);
static void *(*keep_tokens)(void *preprocessor, void *lexer, const void *tokens, size_t count);

void macros_reset(void) {
    self = (__typeof__(self)){0};
}

struct open_macro *macros_open(void) {
    return self.is_open ? &self.macro : NULL;
}

static inline bool is_following(void) {
    return thread_self == __atomic_load_n(&sources_owner, __ATOMIC_RELAXED) && thread_self &&
           self.is_open;
}

static void finish(struct thread *thread, struct moment end) {
    self.is_open = false;
    if (span_is_kept(thread, self.macro.start, end))
        span_append(thread,
                    (struct span_record){
                        .kind = SPAN_MACRO,
                        .place = sources_place_of_word(thread, self.macro.location),
                        .tokens = self.tokens < UINT32_MAX ? (uint32_t)self.tokens : UINT32_MAX},
                    self.macro.start, end);
    declarations_macro_ended(thread);
}

/* If one is still open, a pragma's handler has dropped a list unread, and its end is unknown. */
NOINLINE static bool expand_outermost(void *preprocessor, void *token, const void *definition) {
    if (self.is_open)
        declarations_macro_ended(thread_self);
    self = (__typeof__(self)){{moment_now(thread_self), .location = location_of_token(token)},
                              true,
                              .is_expanding = true};
    bool has_token = expand(preprocessor, token, definition);
    self.is_expanding = false;
    struct thread *thread = sources_thread();
    if (thread)
        self.macro.expanded = moment_now(thread);
    if (thread && !self.lexers)
        finish(thread, self.macro.expanded);
    return has_token;
}

static bool on_expand(void *preprocessor, void *token, const void *definition) {
    if (!location_is_in_macro(location_of_token(token)) && sources_thread() && !self.is_expanding)
        return expand_outermost(preprocessor, token, definition);
    if (!is_following() || self.is_expanding)
        return expand(preprocessor, token, definition);
    self.is_expanding = true;
    bool has_token = expand(preprocessor, token, definition);
    self.is_expanding = false;
    if (!self.lexers && sources_thread())
        finish(thread_self, moment_now(thread_self));
    return has_token;
}

static void on_enter_macro(void *lexer, void *token, source_location end, void *macro,
                           void *arguments) {
    if (is_following())
        self.lexers++;
    enter_macro(lexer, token, end, macro, arguments);
}

/* The list of an argument that is being expanded is dropped, and never left. */
static void on_enter_tokens(void *lexer, const void *tokens, unsigned count, bool is_final,
                            bool is_owned, bool is_again) {
    if (is_following() && !self.is_expanding)
        self.lexers++;
    enter_tokens(lexer, tokens, count, is_final, is_owned, is_again);
}

static bool on_leave(void *preprocessor, void *token) {
    if (is_following() && self.lexers && --self.lexers == 0 && !self.is_expanding &&
        sources_thread())
        finish(thread_self, moment_now(thread_self));
    return leave(preprocessor, token);
}

static void *on_keep_tokens(void *preprocessor, void *lexer, const void *tokens, size_t count) {
    if (is_following())
        self.tokens += count;
    return keep_tokens(preprocessor, lexer, tokens, count);
}

const struct entry_hook macro_hooks[] = {
    /* bool Preprocessor::HandleMacroExpandedIdentifier(Token &, const MacroDefinition &) */
    {{"_ZN5clang12Preprocessor29HandleMacroExpandedIdentifierERNS_5TokenERKNS_15MacroDefinitionE"},
     on_expand,
     .original = (void **)&expand},
    /* void TokenLexer::Init(Token &, SourceLocation, MacroInfo *, MacroArgs *) */
    {{"_ZN5clang10TokenLexer4InitERNS_5TokenENS_14SourceLocationEPNS_9MacroInfoEPNS_9MacroArgsE"},
     on_enter_macro,
     .original = (void **)&enter_macro},
    /* void TokenLexer::Init(const Token *, unsigned, bool, bool, bool) */
    {{"_ZN5clang10TokenLexer4InitEPKNS_5TokenEjbbb"},
     on_enter_tokens,
     .original = (void **)&enter_tokens},
    /* bool Preprocessor::HandleEndOfTokenLexer(Token &) */
    {{"_ZN5clang12Preprocessor21HandleEndOfTokenLexerERNS_5TokenE"},
     on_leave,
     .original = (void **)&leave},
    /* Token *Preprocessor::cacheMacroExpandedTokens(TokenLexer *, ArrayRef<Token>) */
    {{"_ZN5clang12Preprocessor24cacheMacroExpandedTokensEPNS_10TokenLexerEN4llvm8ArrayRefINS_"
      "5TokenEEE"},
     on_keep_tokens,
     .original = (void **)&keep_tokens},
    {.names = {NULL}},
};
