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
        "assume*", "*may_alias*", "*nonnull*", "*noreturn*", "target", "__target__"
#define DECLARATION_WORDS                                                                      \
    "class", "struct", "union", "enum", "namespace", "template", "extern", "using", "typedef", \
        "inline"

struct source_line {
    const char *file;
    const struct step *step;
    /* For each side, a bit for each set of pragmas that it is under; or 0 if the side lacks it. */
    uint64_t pragmas[2];
};

struct scan {
    struct examination *examination;
    struct map lines; /* By their text. */
    struct map files; /* For each, a bit for each side that reads it. */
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

static void add_hint_words(struct map *words, enum side side, const char *text) {
    for (const char *at = text, *end; *at; at = end) {
        end = source_token_end(at, DIALECT_C);
        AUTO_FREE char *word = xstrndup(at, (size_t)(end - at));
        bool may_be_hint = word[0] == '_' || MATCHES(word, "volatile", "restrict") ||
                           strstr(text, "__attribute__") || strstr(text, "[[");
        if (source_is_letter(*at) && may_be_hint && MATCHES(word, HINT_WORDS))
            *(unsigned *)map_get(words, word) |= 1U << side;
    }
}

static void report(struct scan *scan, const struct source_line *line, const char *reason,
                   bool is_certain) {
    examination_report(scan->examination, path_last(line->file), line->step, reason, is_certain);
    scan->examination->differences.items[scan->examination->differences.count - 1].file =
        line->file;
}

static void judge(struct scan *scan, const word_list *changed) {
    struct examination *examination = scan->examination;
    struct map words = MAP_OF(unsigned);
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
        add_hint_words(&words, line->pragmas[SIDE_NEW] != 0, text);
        other = other || only_declares(text) ? other : line;
    }
    const char *hint = NULL;
    VECTOR_FOR_EACH (sides, &words.values)
        hint = *(unsigned *)*sides == 3 ? hint : map_key(&words, *sides);
    if (other && (hint || !examination->has_moved) && !examination->differences.count)
        report(scan, other,
               hint ? say(&examination->experiment->arena,
                          "`%s` is on one side only, which the optimiser may act on", hint)
                    : "its text differs, and the optimiser makes other code of it",
               false);
    map_free(&words);
}

void hints_compare(struct examination *examination, const word_list *changed) {
    struct scan scan = {examination, MAP_OF(struct source_line), MAP_OF(unsigned)};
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
}
