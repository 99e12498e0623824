#include "profile/prove/hints.h"

#include "profile/util/files.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"

#define OPTIMISER_PRAGMAS                                                                         \
    "GCC optimize*", "GCC target*", "clang optimize*", "clang fp*", "clang attribute*", "STDC *", \
        "float_control*", "optimize*"
#define HINT_WORDS                                                                             \
    "*volatile*", "*restrict*", "__builtin_*", "optimize", "__optimize__", "optnone",          \
        "*noinline*", "*always_inline*", "*pure*", "__const__", "*hot*", "*cold*", "*likely*", \
        "assume*", "*may_alias*", "*nonnull*", "*noreturn*", "target", "__target__", "const",  \
        "*aligned*", "*malloc*", "*flatten*", "*leaf*", "*nothrow*", "*returns_*", "*alloc_*"
/* A hint is known by so many words after it, which say what it is on. */
#define WORDS_AFTER_HINT 3
/* The front end's level answers these otherwise than the real flags do, and so drops other code. */
static const char *const blind_words[] = {"__builtin_constant_p", "__PIC__", "__pic__", "__PIE__",
                                          "__pie__"};
#define DECLARATION_WORDS                                                                      \
    "class", "struct", "union", "enum", "namespace", "template", "extern", "using", "typedef", \
        "inline"

struct source_line {
    const char *file;
    const struct step *step;
    /* For each side, a bit for each set of pragmas that it is under; or 0 if the side lacks it. */
    uint64_t pragmas[2];
};

struct hint {
    const char *word;
    const struct source_line *line;
    unsigned sides; /* A bit for each that has it. */
};

struct scan {
    struct examination *examination;
    struct map lines;         /* By their text. */
    struct map files;         /* For each, a bit for each side that reads it. */
    struct map hint_verdicts; /* For each file, what may_have_other_hints has found: 1 for yes. */
};

struct pragma_state {
    uint64_t current;
    VECTOR(uint64_t) stack;
};

static void take_pragma(struct pragma_state *state, const char *text) {
    if (MATCHES(text, "GCC push_options*", "clang attribute*push*", "float_control*push*"))
        VECTOR_PUSH(&state->stack, state->current);
    if (MATCHES(text, "GCC pop_options*", "clang attribute*pop*", "float_control*pop*"))
        state->current = state->stack.count ? state->stack.items[--state->stack.count] : 0;
    else if (MATCHES(text, "GCC reset_options*", "clang optimize on*"))
        state->current = 0;
    else if (MATCHES(text, OPTIMISER_PRAGMAS))
        state->current |= 2ULL << map_hash(text, strlen(text)) % 63;
}

static void add_line(struct scan *scan, enum side side, struct source_line line, const char *text,
                     uint64_t pragmas) {
    AUTO_FREE char *tight = xmalloc(strlen(text) + 1);
    size_t size = 0;
    for (const char *at = text; *at; at++) {
        if (!strchr(" \t\r", *at) ||
            (size && source_is_letter(tight[size - 1]) && source_is_letter(at[1])))
            tight[size++] = *at;
    }
    struct source_line *known = size ? map_get_bytes(&scan->lines, tight, size) : NULL;
    if (known && !known->file)
        *known = line;
    if (known)
        known->pragmas[side] |= pragmas | 1;
}

/* A line `# 12 "path"` says where the next one is from. */
static void scan_text(struct scan *scan, enum side side, const struct step *step, char *text) {
    struct view *view = &scan->examination->experiment->sides[side]->view;
    struct pragma_state state = {0};
    const char *file = NULL;
    for (char *line, *rest = text; (line = strsep(&rest, "\n"));) {
        char *path = line[0] == '#' && line[1] == ' ' ? strchr(line, '"') : NULL;
        if (path && strrchr(line, '"') > path) {
            *strrchr(line, '"') = '\0';
            file = plan_path(step->folder, view_unspell(view, path + 1));
            file = path[1] != '<' && view_has(view, file) ? file : NULL;
            if (file)
                *(unsigned *)map_get(&scan->files, file) |= 1U << side;
        } else if (MATCHES(line + strspn(line, " \t"), "#pragma *")) {
            take_pragma(&state, strstr(line, "#pragma ") + strlen("#pragma "));
        } else if (file) {
            add_line(scan, side, (struct source_line){file, step, {0}}, line, state.current);
        }
    }
    free(state.stack.items);
}

/* Such as `namespace a { class B; }` or `extern template class C<int>;`. */
static bool only_declares(const char *text) {
    AUTO_FREE char *first = xstrndup(text, (size_t)(source_token_end(text, DIALECT_C) - text));
    bool is_namespace = MATCHES(first, "namespace", "inline") && !strchr(text, '(');
    return !text[strspn(text, "};")] ||
           (MATCHES(first, DECLARATION_WORDS) && (is_namespace || !strchr(text, '{')));
}

/* The word, with the next few of its declaration or statement. The caller frees it. */
static char *with_context(const char *at) {
    char *context = xstrdup("");
    for (size_t count = 0; *at && !strchr(";{", *at) && count <= WORDS_AFTER_HINT;
         at = source_token_end(at, DIALECT_C)) {
        AUTO_FREE char *word = xstrndup(at, (size_t)(source_token_end(at, DIALECT_C) - at));
        if (source_is_letter(*at) && !MATCHES(word, "inline", "static")) {
            context = reconcat(context, context, word, " ", NULL);
            count++;
        }
    }
    return context;
}

static void add_hints(struct map *hints, const struct source_line *line, const char *text) {
    for (const char *at = text, *end; *at; at = end) {
        end = source_token_end(at, DIALECT_C);
        AUTO_FREE char *word = xstrndup(at, (size_t)(end - at));
        bool may_be_hint = strcmp(word, "const") == 0
                               ? at > text && strchr("(,:", at[-1]) && *end && strchr("),]", *end)
                               : word[0] == '_' || MATCHES(word, "volatile", "restrict") ||
                                     strstr(text, "__attribute__") || strstr(text, "[[");
        if (!source_is_letter(*at) || !may_be_hint || !MATCHES(word, HINT_WORDS))
            continue;
        AUTO_FREE char *context = with_context(at);
        struct hint *hint = map_get(hints, context);
        *hint = (struct hint){arena_copy(&hints->arena, word), line,
                              hint->sides | 1U << (line->pragmas[SIDE_NEW] != 0)};
    }
}

static void report(struct scan *scan, const struct source_line *line, const char *reason,
                   bool is_certain) {
    examination_report(scan->examination, path_last(line->file), line->step, reason, is_certain);
    scan->examination->differences.items[scan->examination->differences.count - 1].file =
        line->file;
}

/* The keys of `edited` are the files whose text may differ. */
static void report_blind_spot(struct scan *scan, const struct map *edited) {
    struct experiment *experiment = scan->examination->experiment;
    VECTOR_FOR_EACH (item, &edited->values) {
        const char *file = plan_path("", map_key(edited, *item));
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            AUTO_FREE char *text =
                files_read(view_file(&experiment->sides[side]->view, file), NULL);
            for (size_t i = 0; i < COUNT_OF(blind_words); i++) {
                if (source_has_word(text, blind_words[i]))
                    report(
                        scan, &(struct source_line){file, .step = NULL},
                        say(&experiment->arena,
                            "code under `%s` can be compared only where the objects are the same",
                            blind_words[i]),
                        false);
            }
        }
    }
}

static bool has_same_hints(struct scan *scan, const char *file) {
    struct map hints = MAP_OF(struct hint);
    bool is_same = true;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        AUTO_FREE char *text =
            files_read(view_file(&scan->examination->experiment->sides[side]->view, file), NULL);
        is_same &= text != NULL;
        FOR_EACH_LINE (at, text) {
            AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
            add_hints(&hints, &(struct source_line){file, .pragmas = {0, side}}, line);
        }
    }
    VECTOR_FOR_EACH (hint, &hints.values)
        is_same &= ((const struct hint *)*hint)->sides == 3;
    map_free(&hints);
    return is_same;
}

/* A file that only one side reads has hints for no code that both have, unless they have moved. */
static bool may_have_other_hints(struct scan *scan, const char *file) {
    unsigned *state = map_get(&scan->hint_verdicts, file);
    if (!*state)
        *state =
            *(unsigned *)map_get(&scan->files, file) == 3 || !has_same_hints(scan, file) ? 1 : 2;
    return *state == 1;
}

static void judge(struct scan *scan, const word_list *changed) {
    struct examination *examination = scan->examination;
    struct map hints = MAP_OF(struct hint);
    struct map edited = MAP_OF(bool);
    const struct source_line *other = NULL;
    VECTOR_FOR_EACH (item, &scan->lines.values) {
        const struct source_line *line = *item;
        const char *text = map_key(&scan->lines, line);
        bool is_on_both = line->pragmas[SIDE_BASE] && line->pragmas[SIDE_NEW];
        if (is_on_both && line->pragmas[SIDE_BASE] != line->pragmas[SIDE_NEW] &&
            strpbrk(text, "(=")) {
            report(scan, line, "a pragma for the optimiser holds for other code", true);
            break;
        }
        if (is_on_both || (*(unsigned *)map_get(&scan->files, line->file) != 3 &&
                           !words_have(changed, line->file)))
            continue;
        if (may_have_other_hints(scan, line->file))
            add_hints(&hints, line, text);
        map_get(&edited, line->file);
        other = other || only_declares(text) ? other : line;
    }
    VECTOR_FOR_EACH (item, &hints.values) {
        const struct hint *hint = *item;
        if (hint->sides != 3 && !examination->differences.count)
            report(scan, hint->line,
                   say(&examination->experiment->arena,
                       "`%s` is on one side only, which the optimiser may act on", hint->word),
                   false);
    }
    if (other && !examination->has_moved && !examination->differences.count)
        report(scan, other, "its text differs, and the optimiser makes other code of it", false);
    VECTOR_FOR_EACH (path, changed) {
        if (map_find(&scan->files, *path))
            map_get(&edited, *path);
    }
    if (!examination->differences.count)
        report_blind_spot(scan, &edited);
    map_free(&edited);
    map_free(&hints);
}

void hints_compare(struct examination *examination, const word_list *changed) {
    struct scan scan = {examination, MAP_OF(struct source_line), MAP_OF(unsigned),
                        MAP_OF(unsigned)};
    for (int is_made = 0; is_made < 2; is_made++) {
        VECTOR_FOR_EACH (pair, &examination->experiment->pairs) {
            for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
                struct step *step = pair->sides[side];
                const char *file = step && examination_step(examination, step)->is_open
                                       ? examination_file(examination, step, LEVEL_TEXT)
                                       : NULL;
                AUTO_FREE char *text = file && is_made ? files_read(file, NULL) : NULL;
                if (text)
                    scan_text(&scan, side, step, text);
            }
        }
        examination_make_wanted(examination);
    }
    judge(&scan, changed);
    map_free(&scan.lines);
    map_free(&scan.files);
    map_free(&scan.hint_verdicts);
}
